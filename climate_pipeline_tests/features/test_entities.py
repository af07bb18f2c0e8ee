from collections import Counter

import pandas as pd
import pytest
from transformers import pipeline

from climate_pipeline.errors import PipelineError
from climate_pipeline.features.curation import read_curation
from climate_pipeline.features.entities import entity_list
from climate_pipeline.features.mentions import MentionFinder
from climate_pipeline.features.ner import _mere_words, count_names
from climate_pipeline.features.sentiment import SnippetScorer
from climate_pipeline.settings import Entities, Ner, Sentiment

NAMES = pd.DataFrame(
    [("Trump", 5), ("Donald Trump's", 3), ("the EPA", 2), ("EPA", 2), ("Lol", 9), ("Rare", 1)],
    columns=["name", "mentions"],
)


def curated(tmp_path, text):
    (tmp_path / "entities.csv").write_text(text)
    table = entity_list(NAMES, read_curation(tmp_path / "entities.csv"), Entities())
    return dict(zip(table["entity"], table["aliases"], strict=True))


def test_ner_finds_names_but_no_numbers_dates_or_users(runtime):
    text = "@BarackObama Angela Merkel visited Canada on Monday and paid $500 for 3 trees."
    assert set(count_names([text], Ner(), runtime)["name"]) == {"Angela Merkel", "Canada"}


def test_the_list_holds_frequent_names_and_core_terms(tmp_path):
    entities = curated(tmp_path, "entity,action,into\n")
    assert {"Trump", "Donald Trump", "EPA", "global warming", "fossil fuels", "methane"} <= set(
        entities
    )
    assert "Rare" not in entities


@pytest.mark.parametrize("order", [1, -1])
def test_the_user_has_the_last_word(tmp_path, order):
    rows = [
        "lol;Drop;",
        "Rare;keep;",
        "heat pumps;add;",
        "The Donald;merge;Donald Trump",
        "Donald Trump;merge;Trump",
        "fossil fuels;drop;",
        "GHG;drop;",
    ]
    entities = curated(tmp_path, "\n".join(["My list", "Entity;Action;Into", *rows[::order]]))
    assert set(entities["Trump"]) == {"Trump", "Donald Trump", "The Donald"}
    assert entities["greenhouse gases"] == ["greenhouse gases", "greenhouse gas"]
    assert {"Rare", "heat pumps"} <= set(entities)
    assert not {"Lol", "Donald Trump", "fossil fuels"} & set(entities)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("EPA,dorp,", "line 2: 'dorp' is no action. Did you mean 'drop'"),
        ("EPA,merge,", "line 2: a merge"),
        ("A,merge,B\nB,merge,A", "in a circle"),
    ],
)
def test_bad_curation_is_explained(tmp_path, rows, message):
    with pytest.raises(PipelineError, match=message):
        curated(tmp_path, f"entity,action,into\n{rows}\n")


def test_mentions_are_whole_words_and_the_longest_wins():
    finder = MentionFinder({name: [name] for name in ("Dem", "US", "Paris", "Paris Agreement")})
    text = "İ demand the US tell us: #dem, paris agreement or Paris agreements?"
    found = [(entity, text[start:end]) for entity, start, end in finder.find(text)]
    assert found == [
        ("US", "US"),
        ("Dem", "dem"),
        ("Paris Agreement", "paris agreement"),
        ("Paris", "Paris"),
    ]


def test_sentiment_reads_thirty_characters_either_side(tiny, runtime):
    scorer = SnippetScorer({"coal": ["coal"]}, Sentiment(model=tiny["sentiment"]), runtime)
    text = "we know that the sea is rising and that coal is what we have been burning for years"
    (mention,) = scorer.mentions(["a"], [text]).itertuples()
    assert mention.snippet == text[text.index("coal") - 30 : text.index("coal") + 34]
    library = pipeline("text-classification", tiny["sentiment"], top_k=None)([mention.snippet])[0]
    shares = {result["label"]: result["score"] for result in library}
    assert mention.sentiment == pytest.approx(shares["POSITIVE"] - shares["NEGATIVE"], abs=1e-5)
    assert list(scorer.per_text(["no entity", text])) == [0, pytest.approx(mention.sentiment)]


def test_a_word_that_ner_seldom_takes_for_a_name_is_none():
    counts = Counter({("LOT", "ORG"): 3, ("WHO", "ORG"): 3, ("Nah", "PERSON"): 3})
    texts = ["A LOT, says WHO. Nah."] * 3 + ["who reads a lot"] * 40
    assert _mere_words(counts, texts) & {"lot", "who", "nah"} == {"lot", "nah"}


def test_a_contraction_holds_no_name():
    finder = MentionFinder({"Don": ["Don"]})
    assert finder.find("I don't, DON’T you, Don's right") == [("Don", 20, 23)]
