"""Keeps user names out of what is shown or sent."""

import re

# Wider than USER_NAME, on which stored duplicate keys depend.
_SHOWN_NAME = re.compile(
    r"(?:https?://)?(?:[\w-]{1,63}\.)?\b(?:(?:twitter|x)\.com|reddit\.com/(?:user|u))/[\w-]+"
    r"|(?<![^\W_])(?:/?u/|/?r/u_)[\w\\-]+|[@＠][\w\\]+|(?<=^RT )\w+(?=:)",
    re.IGNORECASE,
)


def without_user_names(text: str) -> str:
    return _SHOWN_NAME.sub("@user", text)
