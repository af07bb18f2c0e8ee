"""The entity list: NER's frequent names, core climate terms, and the user's last word."""

import re
from collections import Counter
from dataclasses import dataclass

import pandas as pd

from climate_pipeline.errors import PipelineError
from climate_pipeline.features.known_names import CORE_TERMS, KNOWN_NAMES, KNOWN_WORDS, LOOKALIKES
from climate_pipeline.features.mentions import EVERYDAY_WORD, as_written, no_mention
from climate_pipeline.features.variants import (
    PEOPLE,
    PLACE,
    Name,
    is_full_name,
    key_of,
    names_by_key,
    variant_groups,
)
from climate_pipeline.settings import Entities

_KNOWN_SPELLINGS = {key_of(group[0]): group for group in KNOWN_NAMES}
_CORE_NAMES = {key_of(group[0]): group[0] for group in CORE_TERMS}
# A shorter one could be a word by chance.
_HASHTAG = re.compile(r"\w{6,}")


@dataclass
class _Entry:
    entity: str
    aliases: list[str]
    source: str


# Each entry is found under all of its aliases, in lower case.
_Entries = dict[str, _Entry]


def entity_list(names: pd.DataFrame, curation: pd.DataFrame, settings: Entities) -> pd.DataFrame:
    found = names_by_key(names)
    wanted = curation.loc[curation["action"] != "drop"]
    own = [name for name in [*wanted["entity"], *wanted["into"]] if name]
    apart = {*curation.loc[curation["action"].isin(["keep", "add"]), "entity"], *curation["into"]}
    entries = _proposed(found, {name.lower() for name in apart}, settings)
    for name in own:
        spelling = _usual_case(name, found)
        entries.setdefault(name.lower(), _Entry(spelling, [spelling], "user"))
    _curate(entries, curation)

    taken = {*entries, *(name.lower() for name in curation["entity"])}
    mentions = Counter[str]()
    for name in found.values():
        for spelling, count in name.spellings.items():
            mentions[spelling.lower()] += count
    words = {it.lower() for name in found.values() if name.is_word for it in name.spellings}
    words = {*filter(str.isalpha, words), *KNOWN_WORDS}
    words -= {it.lower() for it in [*own, *(alias for group in CORE_TERMS for alias in group)]}
    lookalikes = _lookalikes(found, taken)
    rows = [
        (
            entry.entity,
            _as_matched(entry.aliases, words, lookalikes, taken),
            entry.source,
            sum(mentions[alias.lower()] for alias in entry.aliases),
        )
        for entry in {entry.entity: entry for entry in entries.values()}.values()
    ]
    table = pd.DataFrame(rows, columns=["entity", "aliases", "source", "mentions"])
    return table.sort_values(["mentions", "entity"], ascending=[False, True], ignore_index=True)


def _proposed(found: dict[str, Name], apart: set[str], settings: Entities) -> _Entries:
    """The list before entities.csv acts on it. The names in `apart` join no other entity."""
    entries: _Entries = {}
    for aliases in CORE_TERMS:
        entries |= dict.fromkeys(map(str.lower, aliases), _Entry(aliases[0], [*aliases], "core"))
    groups = variant_groups(found)
    sizes = {key: sum(name.mentions for name in group) for key, group in groups.items()}
    frequent = [
        key
        for key in sorted(groups.keys() - _CORE_NAMES, key=lambda key: (-sizes[key], key))
        if sizes[key] >= settings.min_mentions and any(name.authors > 1 for name in groups[key])
    ]
    for key in [*_CORE_NAMES, *frequent[: settings.max_entities]]:
        known = _KNOWN_SPELLINGS.get(key, [_CORE_NAMES[key]] if key in _CORE_NAMES else [])
        spellings = [*known, *_spellings(groups.get(key, []))]
        entry = entries.setdefault(spellings[0].lower(), _Entry(spellings[0], spellings[:1], "ner"))
        for spelling in spellings:
            if spelling.lower() not in entries and spelling.lower() not in apart:
                entry.aliases.append(spelling)
                entries[spelling.lower()] = entry
    return entries


def _spellings(group: list[Name]) -> list[str]:
    """The commonest first, but a place before its people."""
    has_place = any(name.kind == PLACE for name in group)
    names = sorted(group, key=lambda it: (has_place and it.kind == PEOPLE, -it.mentions, it.usual))
    return [spelling for name in names for spelling in (name.usual, *sorted(name.spellings))]


def _usual_case(spelling: str, found: dict[str, Name]) -> str:
    name = found.get(key_of(spelling))
    return name.usual if name and name.usual.lower() == spelling.lower() else spelling


def _lookalikes(found: dict[str, Name], taken: set[str]) -> dict[str, list[str]]:
    """For a word, the longer names that hold it and are not listed, such as Ivanka Trump."""
    longer = [
        name.usual
        for name in found.values()
        if is_full_name(name) or (name.kind in (PLACE, PEOPLE) and len(name.words) == 2)
    ]
    by_word: dict[str, list[str]] = {}
    for name in sorted({*longer, *LOOKALIKES}):
        if name.lower() not in taken:
            for word in name.lower().split():
                by_word.setdefault(word, []).append(name)
    return by_word


def _as_matched(
    aliases: list[str], words: set[str], lookalikes: dict[str, list[str]], taken: set[str]
) -> list[str]:
    """Marks the aliases that are everyday words, and adds hashtags and what is no mention."""
    marked = [
        as_written(alias) if alias.lower() in words or EVERYDAY_WORD.fullmatch(alias) else alias
        for alias in aliases
    ]
    joined = (alias.replace(" ", "") for alias in aliases if alias.count(" ") < 3)
    hashtags = [it for it in joined if _HASHTAG.fullmatch(it) and it.lower() not in taken]
    others = [no_mention(name) for alias in aliases for name in lookalikes.get(alias.lower(), [])]
    return list(dict.fromkeys([*marked, *hashtags, *others]))


def _curate(entries: _Entries, curation: pd.DataFrame) -> None:
    """Merges, then drops, so that the order of the file's lines does not matter."""
    merges = {row.entity.lower(): row.into for row in curation.itertuples() if row.into}
    for key in merges:
        _move(entries, key, entries[_final_target(key, merges)])
    for name in curation.loc[curation["action"] == "drop", "entity"]:
        _move(entries, name.lower(), None)


def _move(entries: _Entries, key: str, target: _Entry | None) -> None:
    """An entity's own name takes its aliases along; an alias goes alone."""
    entry = entries.get(key)
    if entry is None or entry is target:
        return
    for alias in [alias for alias in entry.aliases if key in (entry.entity.lower(), alias.lower())]:
        entry.aliases.remove(alias)
        del entries[alias.lower()]
        if target:
            target.aliases.append(alias)
            entries[alias.lower()] = target


def _final_target(key: str, merges: dict[str, str]) -> str:
    passed = set()
    while key in merges and merges[key].lower() != key:
        if key in passed:
            raise PipelineError(f"entities.csv merges '{key}' in a circle.")
        passed.add(key)
        key = merges[key].lower()
    return key
