"""Works out which of the names that NER found are spellings of one entity."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd

from climate_pipeline.features.known_names import CORE_TERMS, KNOWN_NAMES

PERSON, PLACE, PEOPLE, OTHER = "person", "place", "people", "other"
_KINDS = {"PERSON": PERSON, "GPE": PLACE, "LOC": PLACE, "NORP": PEOPLE}

_TRIMMINGS = re.compile(r"^\W*(?:the\s+)?|(?:['’]s)?[^\w.]*$", re.IGNORECASE)
_TITLE = re.compile(
    r"^(?:(?:vice|president(?:-elect)?|pres|senator|sen|rep|governor|gov|dr|mr|mrs|ms|prof|"
    r"professor|sir|vp|hurricane)\.? )+",
    re.IGNORECASE,
)
_MIDDLE_INITIAL = re.compile(r"(?<=\w\w) [A-Z]\.?(?= \w\w)")
_PLACE_ENDING = re.compile(r"(?:ia|as|en|ey|[aeoy])$")
_PEOPLE_ENDING = re.compile(r"(?:ian|an|ese|ish|i)s?$")
_LINKING_WORDS = {"of", "on", "for", "the", "and", "in"}
# The share of the full names that hold a short name which one person must have, to be given it.
_CLEAR_MAJORITY = 0.8
# NER often takes a person for a firm or a place, so it need not agree more often than this.
_RARE = 0.1


@dataclass
class Name:
    """The spellings that differ only in case, spaces, punctuation or a title."""

    spellings: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)
    authors: int = 0
    is_word: bool = False

    @property
    def mentions(self) -> int:
        return self.spellings.total()

    @property
    def kind(self) -> str:
        return self.kinds.most_common(1)[0][0]

    @property
    def usual(self) -> str:
        """The commonest spelling with a capital. Spaces count triple, to beat a hashtag."""

        def merit(spelling: str) -> tuple[bool, int, str]:
            weight = 3 if " " in _untitled(spelling) else 1
            return not spelling.islower(), weight * self.spellings[spelling], spelling

        return max(self.spellings, key=merit)

    @property
    def words(self) -> list[str]:
        return _untitled(self.usual).split()


def trimmed(name: str) -> str:
    """Without "the", "'s" and punctuation at either end. "U.S." keeps its last full stop."""
    name = _TRIMMINGS.sub("", name)
    return name if "." in name.rstrip(".") else name.rstrip(".")


def kind_of(category: str) -> str:
    return _KINDS.get(category, OTHER)


def key_of(spelling: str) -> str:
    return re.sub(r"[\W_]", "", _untitled(spelling).lower())


def _untitled(spelling: str) -> str:
    return _MIDDLE_INITIAL.sub("", _TITLE.sub("", spelling))


# For the key of each known spelling, the key of its entity.
KNOWN = {key_of(it): key_of(group[0]) for group in [*CORE_TERMS, *KNOWN_NAMES] for it in group}


def names_by_key(table: pd.DataFrame) -> dict[str, Name]:
    names: defaultdict[str, Name] = defaultdict(Name)
    for row in table.itertuples():
        if sum(map(str.isalpha, spelling := trimmed(row.name))) > 1:
            name = names[key_of(spelling)]
            name.spellings[spelling] += row.mentions
            name.kinds[kind_of(row.category)] += row.mentions
            name.authors = max(name.authors, row.authors)
            name.is_word |= row.is_word
    return dict(names)


def variant_groups(names: dict[str, Name]) -> dict[str, list[Name]]:
    """The names of each entity, under the key of the one that the others lead to."""
    leads_to = dict(KNOWN)
    for rule in (_abbreviations, _short_names, _peoples, _plurals):
        for variant, main in rule(names):
            if _end(main, leads_to) != variant:
                leads_to.setdefault(variant, main)
    groups = defaultdict(list)
    for key, name in names.items():
        groups[_end(key, leads_to)].append(name)
    return dict(groups)


def _end(key: str, leads_to: dict[str, str]) -> str:
    while leads_to.get(key, key) != key:
        key = leads_to[key]
    return key


def _abbreviations(names: dict[str, Name]) -> Iterator[tuple[str, str]]:
    """IRA is the Inflation Reduction Act if no other name fits. Two letters fit too many."""
    spelled_out = defaultdict(list)
    for key, name in names.items():
        words = [word for word in name.words if word.lower() not in _LINKING_WORDS]
        if len(words) > 2 and all(word[0].isupper() for word in words):
            spelled_out["".join(word[0] for word in words).lower()].append(key)
    for initials, (key, *others) in spelled_out.items():
        short = names.get(initials)
        if short and short.usual.isupper() and not (others or short.is_word or initials in KNOWN):
            yield initials, key


def _short_names(names: dict[str, Name]) -> Iterator[tuple[str, str]]:
    """Thunberg and Greta are Greta Thunberg. Clinton stays apart if there are two Clintons."""
    firsts, surnames = (defaultdict[str, Counter[str]](Counter) for _ in range(2))
    for key, name in names.items():
        if is_full_name(name):
            first, surname = map(key_of, name.words)
            firsts[first][key] = surnames[surname][key] = name.mentions
    for word, short in names.items():
        is_surname = surnames[word].total() >= firsts[word].total()
        bearers = surnames[word] if is_surname else surnames[word] + firsts[word]
        is_personal = short.kinds[PERSON] >= _RARE * short.mentions
        if bearers and is_personal and (is_surname or not short.is_word):
            ((key, mentions),) = bearers.most_common(1)
            if mentions > 1 and mentions >= _CLEAR_MAJORITY * bearers.total():
                yield word, key


def is_full_name(name: Name) -> bool:
    words = name.words
    is_shaped_so = len(words) == 2 and all(word[0].isupper() and word[-1] != "." for word in words)
    return name.kind == PERSON and is_shaped_so and key_of(name.usual) not in KNOWN


def _peoples(names: dict[str, Name]) -> Iterator[tuple[str, str]]:
    """Chinese counts as China. Where two places fit, as Niger and Nigeria do, the longer wins."""
    places = sorted((key for key, name in names.items() if name.kind == PLACE), key=len)
    by_stem = {stem: key for key in places for stem in (key, _PLACE_ENDING.sub("", key))}
    for key, name in names.items():
        place = by_stem.get(_PEOPLE_ENDING.sub("", key)) or by_stem.get(key.removesuffix("s"))
        # A place that is much rarer than its people is a fragment, such as "Christo".
        if place and name.kind == PEOPLE and 2 * names[place].mentions >= name.mentions:
            yield key, place


def _plurals(names: dict[str, Name]) -> Iterator[tuple[str, str]]:
    """Roberts is not Robert, nor the Americas America. A rare "Trumps" lacks its apostrophe."""
    for key, name in names.items():
        single = names.get(key[:-1])
        if not (single and name.usual.endswith("s")) or name.kind == PLACE or single.is_word:
            continue
        if PERSON not in (name.kind, single.kind) or name.mentions <= _RARE * single.mentions:
            yield key, key[:-1]
