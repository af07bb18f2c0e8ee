import sys

import pandas as pd
import pytest
from transformers import pipeline

from climate_pipeline.assets.features import readable_texts
from climate_pipeline.corpus.privacy import pseudonym
from climate_pipeline.errors import PipelineError
from climate_pipeline.features.curation import read_curation
from climate_pipeline.features.entities import entity_list
from climate_pipeline.features.mentions import MentionFinder
from climate_pipeline.features.ner import count_names, name_table, without_users
from climate_pipeline.features.sentiment import SnippetScorer
from climate_pipeline.features.spacy_model import default_model, load_model, model_version
from climate_pipeline.settings import Entities, Ner, Sentiment

NAMES = {
    "PERSON": "Trump*9, Donald Trump's*3, Rare*1, Clinton*3, Bill Clinton*3, "
    "Hillary Clinton*5, Greta*3, Greta Thunberg*4, Thunberg*1, Paris Hilton*3, Robert*3, Roberts*3",
    "ORG": "the EPA*2, EPA*2, GTFO*9, GOP*3, the Green Party*4, IEA*3, "
    "the International Energy Agency*1, BigOil*1, Big Oil*2",
    "GPE": "us*9, USA*3, America*3, Paris*4, China*4, Australia*3, Austria*3",
    "NORP": "Republican*3, Republicans*3, Chinese*5, Australians*3, Nazi*2, Nazis*1",
    "EVENT": "the Paris Agreement*3",
}


def names_in(tagged, author=lambda number: None, untagged=()):
    """What NER would find if it tagged each name*times, in a text of its own."""
    uses = [
        (name, category)
        for category, names in tagged.items()
        for name, times in (part.split("*") for part in names.split(", "))
        for _ in range(int(times))
    ]
    found = {f"{name} {number}": [(name, kind)] for number, (name, kind) in enumerate(uses)}
    found |= {f"{text} {number}": [] for number, text in enumerate(untagged)}
    return name_table(found, {text: author(number) for number, text in enumerate(found)})


def finder(tmp_path, rows="", names=None):
    (tmp_path / "entities.csv").write_text(rows or "entity,action,into\n")
    names = names_in(NAMES) if names is None else names
    table = entity_list(names, read_curation(tmp_path / "entities.csv"), Entities())
    found = MentionFinder(dict(zip(table["entity"], table["aliases"], strict=True))).find
    return lambda text: [entity for entity, _, _ in found(text)]


def test_ner_finds_own_names_but_no_numbers_dates_or_users(runtime):
    text = (
        "> Vladimir Putin visited Brazil.\n"
        "@BarackObama Angela Merkel visited Canada on Monday and paid $500 for 3 trees."
    )
    assert set(count_names([text], Ner(), runtime)["name"]) == {"Angela Merkel", "Canada"}


@pytest.mark.parametrize(
    ("text", "entities"),
    [
        ("US, the U.S., usa, America, #UnitedStates", ["US"] * 5),
        ("Tell us. THEY LIE TO US AGAIN. South America. GTFO, Rare", []),
        ("GOP, a Republican, republicans", ["Republicans"] * 3),
        ("Donald Trump, #DonaldTrump, trump", ["Trump"] * 3),
        ("Greta, Thunberg", ["Greta Thunberg"] * 2),
        ("International Energy Agency, #bigoil, Nazis", ["IEA", "Big Oil", "Nazi"]),
        ("Chinese, Australians, Austria", ["China", "Australia", "Austria"]),
        ("Bill Clinton, Hillary Clinton, Clinton", ["Bill Clinton", "Hillary Clinton", "Clinton"]),
        ("Paris, Paris Accord, Paris Hilton", ["Paris", "Paris Agreement", "Paris Hilton"]),
        ("Green Party, the Greens, green greens", ["Green Party"] * 2),
        ("Robert, Roberts, EPA, methane", ["Robert", "Roberts", "EPA", "methane"]),
    ],
)
def test_variants_merge_and_different_names_do_not(tmp_path, text, entities):
    assert finder(tmp_path)(text) == entities


def test_a_rare_namesake_does_not_count_as_the_famous_one(tmp_path):
    names = names_in({"PERSON": "Hillary Clinton*9, Clinton*3, Bill Clinton*1"})
    assert finder(tmp_path, names=names)("Clinton and Bill Clinton") == ["Hillary Clinton"]


def test_an_everyday_word_counts_only_as_a_name(tmp_path):
    tagged = {"ORG": "Shell*6, LOT*3", "PERSON": "Vote Harris*3"}
    names = names_in(tagged, untagged=["a shell"] * 9 + ["a lot, so vote"] * 40)
    assert finder(tmp_path, names=names)("a LOT of shell, Shell, Vote Harris") == [
        "Shell",
        "Harris",
    ]


def test_what_one_author_alone_says_is_dropped_unless_the_study_has_few(tmp_path):
    tagged = {"ORG": "Pet Theory*5, Oxfam*20"}
    many = names_in(tagged, author=lambda number: f"author {max(number, 4)}")
    assert finder(tmp_path, names=many)("Pet Theory, Oxfam") == ["Oxfam"]
    one = names_in(tagged, author=lambda number: "the senator")
    assert finder(tmp_path, names=one)("Pet Theory, Oxfam") == ["Pet Theory", "Oxfam"]


def test_a_bare_user_name_is_no_entity(tmp_path):
    secret, posts = b"k" * 16, tmp_path / "posts.parquet"
    pd.DataFrame({
        "text": ["@JaneDoe u/JaneDoe JaneDoe", "@Oxfam Oxfam Oxfam", "@NASA"],
        "author": ["the pseudonym of an id", pseudonym("NASA", secret), None],
        "handle": [pseudonym("GreenGuru", secret), None, None],
    }).to_parquet(posts)  # fmt: skip
    names = names_in({"ORG": "JaneDoe*3, greenguru*3, jo_bloggs*3, Fred1984*3, Oxfam*3, NASA*3"})
    assert set(without_users(names, posts, secret)["name"]) == {"Oxfam", "NASA"}


def test_public_corpora_are_read_only_where_a_study_has_no_posts(tmp_path):
    rows = pd.DataFrame({"uid": ["a", "b"], "corpus": ["waterloo", "study"], "text": "Hello"})
    rows = rows.assign(author="x", language="en")

    def read(rows, **options):
        rows.to_parquet(tmp_path / "posts.parquet")
        return list(pd.concat(readable_texts(tmp_path / "posts.parquet", [], [], **options))["uid"])

    assert (read(rows), read(rows[:1])) == (["b"], ["a"])
    assert read(rows, with_public=True) == ["a", "b"]


def test_an_installed_model_is_used_and_a_blocked_download_gives_advice(tmp_path, monkeypatch):
    async def blocked(*arguments):
        raise OSError("refused by the proxy")

    monkeypatch.setenv("CLIMATE_PIPELINE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("rattler.package_streaming.download_and_extract", blocked)
    with pytest.raises(PipelineError, match="refused by the proxy.*spacy download en_core_web_sm"):
        default_model()

    package = tmp_path / "en_core_web_sm-9.9.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: en_core_web_sm\nVersion: 9.9\n")
    (tmp_path / "en_core_web_sm.py").write_text(
        "import spacy\ndef load(**options): return spacy.blank('xx')\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "en_core_web_sm", None)
    del sys.modules["en_core_web_sm"]
    assert model_version("en_core_web_sm") == "en_core_web_sm-9.9"
    assert load_model.__wrapped__("en_core_web_sm").lang == "xx"


@pytest.mark.parametrize("order", [1, -1])
def test_the_user_has_the_last_word(tmp_path, order):
    rows = [
        "china;Drop;",
        "Rare;keep;",
        "heat pumps;add;",
        "The Donald;merge;Donald Trump",
        "Trump;merge;Donald Trump",
        "fossil fuels;drop;",
        "GHG;drop;",
        "CO2;keep;",
        "GOP;keep;",
        "America;drop;",
    ]
    find = finder(tmp_path, "\n".join(["My list", "Entity;Action;Into", *rows[::order]]))
    assert find("Trump, Donald Trump, the Donald") == ["Donald Trump"] * 3
    assert find("China, Chinese, fossil fuel, GHG, America") == []
    assert find("Rare heat pumps, CO2, USA") == ["Rare", "heat pumps", "carbon dioxide", "US"]
    assert find("greenhouse gas, GOP, Republican") == ["greenhouse gases", "GOP", "Republicans"]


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
        finder(tmp_path, f"entity,action,into\n{rows}\n")


def test_mentions_are_whole_words_and_the_longest_wins():
    found_in = MentionFinder({name: [name] for name in ("Dem", "US", "Paris", "Paris Agreement")})
    text = "İ demand the US tell us: #dem, paris agreement or Paris agreements?"
    found = [(entity, text[start:end]) for entity, start, end in found_in.find(text)]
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


def test_a_contraction_holds_no_name():
    assert MentionFinder({"Don": ["Don"]}).find("I don't, DON’T you, Don's right") == [
        ("Don", 20, 23)
    ]
