import pandas as pd
import pytest

from climate_pipeline.corpus.duplicates import duplicate_key
from climate_pipeline.corpus.readers.dates import parse_time
from climate_pipeline.corpus.readers.post import Unreadable
from climate_pipeline.corpus.repair import repair
from climate_pipeline.corpus.text import without_hashtags, without_quotes


@pytest.mark.parametrize(
    ("raw", "repaired"),
    [
        ("oil &amp;amp; gas &gt; coal", "oil & gas > coal"),
        ("https://a.example/?a=1&copy=2", "https://a.example/?a=1&copy=2"),
        ("Earthâ€™s fragility", "Earth’s fragility"),
        ("cut shortÃ¢â‚¬Â¦", "cut short…"),
        ("naïve âme in São Paulo", "naïve âme in São Paulo"),
        (" [Removed] ", ""),
        ("[unavailable]", ""),
        ("[ Removed by moderator ]", ""),
        ("[ Removed by Reddit on account of violating the [rules](/help/rules). ]", ""),
        ("[Removed by mods] is all I see here", "[Removed by mods] is all I see here"),
        ("#NAME?", ""),
        ("NA", "NA"),
    ],
)
def test_repair(raw, repaired):
    assert repair(raw) == repaired


def test_retweets_and_copies_share_a_key():
    text = (
        "The sea is rising and nobody in this town wants to talk about what that will mean for us"
    )
    copies = [f"RT @a: {text[:85]}…", f"@b {text.upper()} https://t.co/x", f"RT someone: {text}"]
    assert {duplicate_key(copy) for copy in copies} == {duplicate_key(text)}
    assert duplicate_key("🔥") != duplicate_key("🌊")


def test_only_whole_query_hashtags_are_removed():
    assert without_hashtags("#HOAX #hoaxers hoax", ["hoax"]) == " #hoaxers hoax"


def test_quoted_lines_are_not_the_authors_words():
    assert without_quotes("> It is a hoax\n\nIt is not.") == "It is not."
    assert without_quotes("> Only a quote") == ""
    quoted = "> " + "It is all a hoax and a scam. " * 4
    assert duplicate_key(f"{quoted}\nYes!") != duplicate_key(f"{quoted}\nNo!")


@pytest.mark.parametrize(
    "spelling",
    [
        "2020-09-13T12:00:00Z",
        "2020-09-13 14:00:00+02:00",
        "2020/09/13 12:00",
        "1599998400",
        "1599998400000",
        "44087.5",
        "Sep 13, 2020 8:00 AM EDT",
        "2020-09-13 12:00:00 UTC",
        "2020-09-13 15:00:00 EEST",
        "12:00 PM · Sep 13, 2020",
        "Sun Sep 13 2020 14:00:00 GMT+0200",
    ],
)
def test_date_spellings(spelling):
    assert parse_time(spelling) == pd.Timestamp("2020-09-13 12:00", tz="UTC").value // 10**6


@pytest.mark.parametrize("spelling", ["12:30", "13 Sep", "1.6E+09", "7", "2020-09-13 12:00 XYZ"])
def test_no_date_is_guessed(spelling):
    with pytest.raises(Unreadable):
        parse_time(spelling)
