"""Messages go to standard error, and are never read as markup: they may hold users' text."""

from rich.console import Console

console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
_messages = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def say(message: str, style: str | None = None) -> None:
    _messages.print(message, style=style)
