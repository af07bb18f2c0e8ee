"""Settings for what is read, and how."""

from datetime import date
from typing import Literal, Self

from pydantic import model_validator

from climate_pipeline.settings.section import Section, Term, setting


class FileSettings(Section):
    """How to read a file that does not explain itself."""

    columns: dict[str, str] = setting(
        {}, 'For a field, the name of its column. "" leaves it unread.'
    )
    labels: dict[str, str] = setting({}, "For a value in a column of labels, the label it means.")
    date_order: Literal["day-first", "month-first", "year-first"] | None = setting(
        None, "How to read dates such as 01/02/2020.", examples=['"day-first"']
    )


class Filters(Section):
    """Which rows of raw/ to keep. Filters apply while reading, so a monthly dump is usable."""

    subreddits: list[str] = setting([], "Keep only these subreddits. Empty keeps all.")
    keywords: list[str] = setting([], "Keep posts with a word that starts with one of these.")
    since: date | None = setting(None, "First day to keep (UTC).", examples=["2020-01-01"])
    until: date | None = setting(None, "Last day to keep (UTC).", examples=["2020-12-31"])

    @model_validator(mode="after")
    def refuse_empty_period(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("'since' is after 'until'")
        return self


class Reading(Section):
    """What is stored of your files."""

    columns: list[Term] = setting([], "Other columns of yours to keep with each post.")
    bots: list[Term] = setting([], "Accounts to leave out, besides the bots that are recognised.")
