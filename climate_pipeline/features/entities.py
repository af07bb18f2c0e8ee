"""The entity list: NER's frequent names, core climate terms, and the user's last word."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import pandas as pd

from climate_pipeline.errors import PipelineError
from climate_pipeline.settings import Entities

# NER finds names, and so misses the things that the debate is about.
CORE_TERMS = [
    ["climate change", "climatechange"],
    ["global warming", "globalwarming"],
    ["climate crisis", "climatecrisis", "climate emergency"],
    ["fossil fuels", "fossil fuel", "fossilfuels"],
    ["greenhouse gases", "greenhouse gas", "GHG"],
    ["carbon dioxide", "CO2", "CO₂"],
    ["carbon tax", "carbon taxes", "carbon price", "carbon pricing"],
    ["carbon capture"],
    ["emissions"],
    ["methane"],
    ["net zero", "net-zero", "netzero"],
    ["renewables", "renewable energy"],
    ["solar power", "solar energy", "solar panels", "solar panel"],
    ["wind power", "wind energy", "wind turbines", "wind farms", "wind farm"],
    ["nuclear power", "nuclear energy"],
    ["coal"],
    ["oil"],
    ["natural gas"],
    ["electric vehicles", "electric vehicle", "electric cars", "electric car", "EVs"],
    ["sea level", "sea levels", "sea-level"],
    ["deforestation"],
    ["heat wave", "heat waves", "heatwave", "heatwaves"],
    ["wildfires", "wildfire"],
    ["drought", "droughts"],
    ["Paris Agreement", "Paris Accord"],
    ["Green New Deal"],
    ["IPCC"],
]
_TRIMMINGS = re.compile(r"^\W*(?:the\s+)?|(?:['’]s)?[^\w.]*$", re.IGNORECASE)


@dataclass
class _Entry:
    entity: str
    aliases: list[str]
    source: str
    mentions: int = 0


def entity_list(names: pd.DataFrame, curation: pd.DataFrame, settings: Entities) -> pd.DataFrame:
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name, mentions in zip(names["name"], names["mentions"], strict=True):
        if sum(map(str.isalpha, name := _TRIMMINGS.sub("", name))) > 1:
            spellings[name.lower()][name] += mentions
    ranked = sorted(spellings, key=lambda key: (-spellings[key].total(), key))
    frequent = [key for key in ranked if spellings[key].total() >= settings.min_mentions]
    entries = {}
    for key in frequent[: settings.max_entities]:
        name = spellings[key].most_common(1)[0][0]
        entries[key] = _Entry(name, [name], "ner")
    for aliases in CORE_TERMS:
        entries |= dict.fromkeys(map(str.lower, aliases), _Entry(aliases[0], [*aliases], "core"))
    _curate(entries, curation)
    for key, entry in entries.items():
        entry.mentions += spellings[key].total()
    distinct = {entry.entity: vars(entry) for entry in entries.values()}
    table = pd.DataFrame(distinct.values(), columns=["entity", "aliases", "source", "mentions"])
    return table.sort_values(["mentions", "entity"], ascending=[False, True], ignore_index=True)


def _curate(entries: dict[str, _Entry], curation: pd.DataFrame) -> None:
    """Adds, then merges, then drops, so that the order of the file's lines does not matter."""
    merges = {row.entity.lower(): row.into for row in curation.itertuples() if row.into}
    wanted = curation.loc[curation["action"] != "drop"]
    for name in filter(None, [*wanted["entity"], *wanted["into"]]):
        entries.setdefault(name.lower(), _Entry(name, [name], "user"))
    for key in merges:
        _move(entries, key, entries[_final_target(key, merges)])
    for name in curation.loc[curation["action"] == "drop", "entity"]:
        _move(entries, name.lower(), None)


def _move(entries: dict[str, _Entry], key: str, target: _Entry | None) -> None:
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
