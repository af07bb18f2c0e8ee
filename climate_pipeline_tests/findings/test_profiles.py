"""Entities, emotions and themes, from small Parquet files whose right answers are known."""

import numpy as np
import pandas as pd
import pytest

from climate_pipeline.corpus.privacy import pseudonym
from climate_pipeline.features.emotions import EmotionLabeller, word_count
from climate_pipeline.features.lexicon import load_lexicon
from climate_pipeline.features.schemas import EMOTION_LABELS, ENTITIES, LEXICON
from climate_pipeline.findings import profile_schemas as schemas
from climate_pipeline.findings.clusters import fit_clusters
from climate_pipeline.findings.emotions import emotion_profiles, felt_emotions
from climate_pipeline.findings.entities import entity_profiles, post_entities
from climate_pipeline.findings.themes import assign_themes, theme_profiles
from climate_pipeline.runtime.parquet import write_table

SECRET = b"k" * 16


@pytest.fixture
def save(tmp_path):
    def saved(name, rows, schema=None):
        path = tmp_path / f"{name}.parquet"
        write_table(path, rows, schema) if schema else rows.to_parquet(path)
        return path

    return saved


def observed(posts, pairs=()):
    """`posts` has uid and label, and each pair is a parent, a reply and a label."""
    usual = {"corpus": "study", "counted": True, "is_retweet": False, "author": "a"}
    usual["time"] = pd.Timestamp("2024-01-01", tz="UTC")
    posts = posts.assign(**{name: usual[name] for name in usual if name not in posts})
    pairs = pd.DataFrame(pairs, columns=["parent_uid", "post_uid", "label"], dtype="str")
    pairs = pairs.assign(task="agreement", uid=pairs["parent_uid"] + pairs["post_uid"], **usual)
    return pd.concat([posts.assign(task="stance", post_uid=posts["uid"]), pairs])


def feelings(save, texts, mentions=()):
    """post_emotions, post_entities and the lexicon, for posts whose keys count from "0"."""
    lexicon = load_lexicon()
    labels = EmotionLabeller(lexicon, "words").label(texts)
    labels = labels.assign(uid=labels.index.astype(str), words=list(map(word_count, texts)))
    mentions = pd.DataFrame(mentions, columns=["uid", "entity", "label"], dtype="str")
    entities = save("entities", post_entities(save("mentions", mentions)), schemas.POST_ENTITIES)
    listed = pd.DataFrame([("Hope", ['"Hope"', "!Bad Hope"], "user", 0)], columns=ENTITIES.names)
    lexicon = save("lexicon", lexicon, LEXICON)
    felt = felt_emotions(
        save("labels", labels, EMOTION_LABELS),
        lexicon,
        save("list", listed, ENTITIES),
        entities,
        ["climate change"],
    )
    return save("felt", felt, schemas.POST_EMOTIONS), entities, lexicon


def test_length_does_not_decide_an_emotions_rate(save):
    line = "fear fear and panic are bad for you and me "
    felt, _, lexicon = feelings(save, [line, line * 7, "the cat sat"])
    posts = pd.DataFrame({"uid": list("012"), "label": ["deny", "believe", "ambiguous"]})
    table = emotion_profiles(save("observations", observed(posts)), felt, lexicon)
    fear = table.query("emotion == 'fear' and retweets == 'with'").set_index("stance")
    assert fear["rate"].to_dict() == {"deny": 0.4, "believe": 0.4, "ambiguous": 0, "all": 32 / 83}
    assert fear.loc["all", "top_words"] == "fear, bad, panic"


def test_filler_the_topic_and_names_carry_no_emotion(save):
    texts = ["I don’t like climate change, like, at all", "Hope is bad", "I hope so"]
    felt, _, _ = feelings(save, texts, [("1", "Hope", "neutral")])
    table = pd.read_parquet(felt)
    assert list(map(list, table["felt_words"])) == [[], ["bad"], ["hope"]]
    assert table[["words", "trust_words"]].to_numpy().tolist() == [[8, 0], [3, 0], [3, 1]]


def test_each_on_topic_post_has_one_vote_on_an_entity(save):
    said = ["negative"] * 5, ["positive", "neutral"], ["positive", "negative"], ["negative"], []
    mentions = [(str(uid), "coal", label) for uid, labels in enumerate(said) for label in labels]
    felt, entities, _ = feelings(save, ["bad", *"abcd"], [*mentions, ("0", "@jo", "neutral")])
    posts = pd.DataFrame({"uid": list("01234"), "label": ["deny", *["believe"] * 4]})
    posts = posts.assign(counted=[True, True, True, False, True])
    observations = observed(posts, [("0", "4", "disagree"), ("4", "3", "agree")])
    table = entity_profiles(save("observations", observations), entities, felt)
    (coal,) = table.query("retweets == 'with'").to_dict("records")
    thirds = ["negative", "neutral", "positive", "deny", "anger"]
    assert [coal[name] for name in thirds] == pytest.approx([1 / 3] * 5, abs=1e-5)
    assert [coal[name] for name in ("posts", "mentions", "pairs", "disagreement")] == [3, 9, 2, 0.5]


def test_neither_three_pairs_nor_no_denial_tops_a_ranking(save):
    said = [("coal", "disagree")] * 24 + [("coal", "agree")] * 16
    said += [("oil", "disagree")] + [("oil", "agree")] * 39 + [("methane", "disagree")] * 3
    mentions = [(str(uid), entity, "neutral") for uid, (entity, _) in enumerate(said)]
    felt, entities, _ = feelings(save, ["a"] * len(said), mentions)
    posts = pd.DataFrame({"uid": [uid for uid, _, _ in mentions], "label": "believe"})
    pairs = [(str(uid), "reply", label) for uid, (_, label) in enumerate(said)]
    table = entity_profiles(save("observations", observed(posts, pairs)), entities, felt)
    table = table.query("retweets == 'with'").set_index("entity")
    assert table["contested_rank"].dropna().to_dict() == {"coal": 1, "oil": 2}
    assert table["denial_rank"].isna().all()


def test_one_percent_more_posts_does_not_reshuffle_themes():
    # Like real posts, these form no clean clusters: each mixes several of many subjects.
    random = np.random.default_rng(0)
    mixes = random.dirichlet(np.full(60, 0.05), 3030) @ random.normal(size=(60, 384))
    vectors = mixes + 0.6 * random.normal(size=mixes.shape)
    before, after = (fit_clusters(rows, 12, seed=42)(vectors) for rows in (vectors[30:], vectors))
    assert (before == after).mean() > 0.9
    assert np.bincount(after, minlength=12).min() > 100


def test_themes_have_their_words_shares_and_trend_and_no_user_name(save, monkeypatch):
    monkeypatch.setattr("climate_pipeline.runtime.parquet.SHARD_ROWS", 64)
    numbers = np.arange(200)
    is_ice = numbers % 4 == 0
    ice, tax = "glaciers melting greenguru @jane u/joe", "taxes and prices #collected"
    posts = pd.DataFrame({
        "uid": [f"{number:03}" for number in numbers],
        "text": [f"> quoted\n{ice if it else tax} {n}" for n, it in enumerate(is_ice)],
        "author": [pseudonym("GreenGuru", SECRET), *(f"a{n % 20}" for n in numbers[1:])],
        "label": np.where(numbers % 8 == 0, "deny", "believe"),
        "counted": numbers < 160,
        "time": pd.to_datetime(np.where(numbers < 80, "2023-01-01", "2024-01-01"), utc=True),
    })  # fmt: skip
    posts.loc[posts["author"] == "a1", "text"] += " hobbyhorse"
    vectors = np.random.default_rng(0).normal(size=(200, 32)) / 9 + np.eye(32)[is_ice.astype(int)]
    pairs = [("001", "000", "disagree"), ("001", "004", "agree"), ("000", "002", "agree")]
    observations = save("observations", observed(posts, pairs))
    assigned = assign_themes(
        observations,
        save("posts", posts[["uid", "text", "author"]].assign(handle="")),
        save("embeddings", posts[["uid"]].assign(embedding=list(vectors.astype("f4")))),
        most=2,
        seed=42,
        hashtags=["collected"],
        secret=SECRET,
    )
    table = theme_profiles(observations, save("themes", assigned, schemas.POST_THEMES))
    figures = ["words", "posts", "share", "deny", "pairs", "disagreement"]
    assert table.query("period == 'all'")[figures].to_numpy().tolist() == [
        ["prices, taxes", 120, 0.75, 0, 1, 0],
        ["glaciers, melting", 40, 0.25, 0.5, 2, 0.5],
    ]
    assert list(table.query("period != 'all'")["posts"]) == [60, 20, 60, 20]
