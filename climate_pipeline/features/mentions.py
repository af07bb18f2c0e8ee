"""Finds every entity in a text in one pass, as whole words.

An alias matches in any letter case, with two exceptions. One in double quotes matches only as it
is written. One that starts with ! is a longer name that means something else, and is no mention.
"""

import re
from collections.abc import Iterable, Mapping

import ahocorasick

# These match only as written even without quotes. Stored models' aliases depend on the list.
EVERYDAY_WORD = re.compile(
    "us|who|it|un|am|ai|me|or|in|as|is|so|no|on|oh|ok|an|at|be|do|go|he|if|my|we|up|to|of|will|may|"
    "can|bill|mark|ice|cop|aid|act|real|time|times|nature|post|new|more|all|one|leave|remain|"
    "green|left|right|house|state|man|sun|fox",
    re.IGNORECASE,
)

# Don is not in "don't".
_NEGATION = re.compile(r"['’]t\b", re.IGNORECASE)
_NEARBY = 10


def as_written(spelling: str) -> str:
    return f'"{spelling}"'


def no_mention(spelling: str) -> str:
    return f"!{spelling}"


class MentionFinder:
    def __init__(self, aliases: Mapping[str, Iterable[str]]) -> None:
        self.automaton = ahocorasick.Automaton()
        for entity, spellings in aliases.items():
            for alias in spellings:
                is_quoted, is_mention = alias == as_written(alias[1:-1]), alias[:1] != "!"
                spelling = alias[1:-1] if is_quoted else alias.removeprefix("!")
                meaning = (entity if is_mention else None, spelling, is_quoted)
                self.automaton.add_word(_lower(spelling), meaning)
        self.automaton.make_automaton()

    def find(self, text: str) -> list[tuple[str, int, int]]:
        """Entity, start and end of each mention. Where two overlap, the first and longest wins."""
        if not len(self.automaton):
            return []
        found = []
        for last, (entity, spelling, is_quoted) in self.automaton.iter(_lower(text)):
            start, end = last + 1 - len(spelling), last + 1
            if text[start - 1 : start].isalnum() or text[end : end + 1].isalnum():
                continue
            if _NEGATION.match(text, end) or (is_quoted and _is_shouted(text, start, end)):
                continue
            if text[start:end] == spelling or not (is_quoted or EVERYDAY_WORD.fullmatch(spelling)):
                found.append((entity, start, end))
        mentions: list[tuple[str, int, int]] = []
        for mention in sorted(found, key=lambda mention: (mention[1], -mention[2])):
            if not mentions or mention[1] >= mentions[-1][2]:
                mentions.append(mention)
        return [mention for mention in mentions if mention[0] is not None]


def _is_shouted(text: str, start: int, end: int) -> bool:
    """In "THEY LIE TO US", capitals mark no name."""
    before, after = text[max(0, start - _NEARBY) : start], text[end : end + _NEARBY]
    return any(it.isupper() and sum(map(str.isalpha, it)) > 4 for it in (before, before + after))


def _lower(text: str) -> str:
    # The only letter whose lower case is longer, which would shift every position after it.
    return text.replace("İ", "I").lower()
