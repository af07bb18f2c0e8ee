"""Finds every entity in a text in one pass, as whole words."""

import re
from collections.abc import Iterable, Mapping

import ahocorasick

# Names that are also everyday words, and so count only as they are written in the list.
_EVERYDAY_WORD = re.compile(
    "us|who|it|un|am|ai|me|or|in|as|is|so|no|on|oh|ok|an|at|be|do|go|he|if|my|we|up|to|of|will|may|"
    "can|bill|mark|ice|cop|aid|act|real|time|times|nature|post|new|more|all|one|leave|remain|"
    "green|left|right|house|state|man|sun|fox",
    re.IGNORECASE,
)

# Don is not in "don't".
_NEGATION = re.compile(r"['’]t\b", re.IGNORECASE)


class MentionFinder:
    def __init__(self, aliases: Mapping[str, Iterable[str]]) -> None:
        self.automaton = ahocorasick.Automaton()
        for entity, spellings in aliases.items():
            for spelling in spellings:
                self.automaton.add_word(_lower(spelling), (entity, spelling))
        self.automaton.make_automaton()

    def find(self, text: str) -> list[tuple[str, int, int]]:
        """Entity, start and end of each mention. Where two overlap, the first and longest wins."""
        if not len(self.automaton):
            return []
        found = []
        for last, (entity, spelling) in self.automaton.iter(_lower(text)):
            start, end = last + 1 - len(spelling), last + 1
            if text[start - 1 : start].isalnum() or text[end : end + 1].isalnum():
                continue
            if _NEGATION.match(text, end):
                continue
            if text[start:end] == spelling or not _EVERYDAY_WORD.fullmatch(spelling):
                found.append((entity, start, end))
        mentions: list[tuple[str, int, int]] = []
        for mention in sorted(found, key=lambda mention: (mention[1], -mention[2])):
            if not mentions or mention[1] >= mentions[-1][2]:
                mentions.append(mention)
        return mentions


def _lower(text: str) -> str:
    # The only letter whose lower case is longer, which would shift every position after it.
    return text.replace("İ", "I").lower()
