import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from climate_pipeline.corpus.labels import by_majority
from climate_pipeline.corpus.splits import SIDES, assign_splits, leaks


def table(rows):
    return pd.DataFrame(
        [
            {
                "uid": f"post{number}",
                "task": "stance",
                "thread": thread,
                "conversation": thread,
                "keys": keys,
                "official_split": official,
                "language": None,
            }
            for number, (thread, keys, official) in enumerate(rows)
        ]
    )


ROWS = st.lists(
    st.tuples(
        st.none() | st.sampled_from("ABCDEFGH"),
        st.lists(st.sampled_from("abcdefghijklmnop"), min_size=1, max_size=2).map(tuple),
        st.sampled_from([None, None, "train", "development", "test"]),
    ),
    min_size=1,
    max_size=40,
)


@given(ROWS, st.integers(0, 9))
def test_nothing_is_on_two_sides_and_official_tests_stay_whole(rows, seed):
    splits = assign_splits(table(rows), seed)
    kept = splits[splits["split"].isin(SIDES)]
    assert (kept.explode("keys").groupby("keys")["split"].nunique() == 1).all()
    assert (kept.groupby("thread")["split"].nunique() == 1).all()
    assert (splits.loc[splits["official_split"] == "test", "split"] == "test").all()
    assert leaks(splits).empty


@given(ROWS, ROWS)
def test_new_rows_move_no_row_to_another_side(old, new):
    before = assign_splits(table(old), 0)["split"]
    after = assign_splits(table(old + new), 0)["split"][: len(old)]
    assert ((before == after) | (before == "dropped") | (after == "dropped")).all()
    assert ((before == "test") == (after == "test")).all()


@given(ROWS, ROWS)
def test_another_questions_labels_change_no_side(old, new):
    both = pd.concat([table(old), table(new).assign(task="frame")])
    assert assign_splits(both, 0)["split"][: len(old)].equals(assign_splits(table(old), 0)["split"])


def test_shares_are_70_15_15_and_follow_the_seed():
    rows = table([(None, (f"text {number}",), None) for number in range(5000)])
    first, second = assign_splits(rows, 1)["split"], assign_splits(rows, 2)["split"]
    shares = first.value_counts(normalize=True).to_dict()
    assert shares == pytest.approx({"train": 0.7, "validation": 0.15, "test": 0.15}, abs=0.02)
    assert (first != second).mean() > 0.3


def test_duplicates_vote_on_their_label():
    rows = pd.DataFrame({"key": "a", "label": ["deny", "believe", "believe"], "votes": 1.0})
    assert by_majority(rows, ["key"]).to_numpy().tolist() == [
        ["a", "believe", pytest.approx(2 / 3)]
    ]
