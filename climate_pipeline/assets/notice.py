"""Puts a message into the graph, as the UI has no other place for one."""

import re
import textwrap
from string import punctuation

import dagster as dg

NOTICE = "read_this_first"

_LINE_WIDTH = 22
_MOST_LINES = 8


def notice(message: str) -> list[dg.AssetSpec]:
    """The graph's list of groups is always in sight, so the names of groups spell the message out.

    Each holds a box with the exact message as its description.
    """
    words = " ".join(re.findall(r"\w+", message, re.ASCII))
    lines = ["ATTENTION", *textwrap.wrap(words, _LINE_WIDTH)[:_MOST_LINES]]
    not_markdown = "".join(f"\\{sign}" if sign in punctuation else sign for sign in message)
    return [
        dg.AssetSpec(
            f"{NOTICE}_{number}" if number else NOTICE,
            group_name=f"{number}_{line.replace(' ', '_')}",
            description=not_markdown,
        )
        for number, line in enumerate(lines)
    ]
