import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from climate_pipeline.findings.periods import FEWEST_ROWS, period_name, periods
from climate_pipeline.findings.shares import (
    Predicted,
    corrected_share,
    power_tuned,
    usable_length,
    wilson,
)


def population(seed, size, share=0.1):
    """True labels, and the probabilities of a good model that overstates the share."""
    random = np.random.default_rng(seed)
    truth = (random.random(size) < share).astype(float)
    return truth, 1 / (1 + np.exp(2.5 - 4 * truth - 1.3 * random.normal(size=size)))


def summed(probabilities):
    return Predicted(len(probabilities), probabilities.sum(), probabilities @ probabilities)


@given(st.integers(0, 1000), st.integers(30, 200), st.integers(1, 2000))
def test_estimate_and_variance_are_those_of_ppi_python(seed, labelled, others):
    with warnings.catch_warnings():
        from ppi_py import ppi_mean_ci

    truth, said = population(seed, labelled + others, 0.3)
    share, variance = power_tuned(truth[:labelled], said[:labelled], summed(said))
    ends = np.ravel(ppi_mean_ci(truth[:labelled], said[:labelled], said[labelled:], alpha=0.05))
    assert share + np.array([-1.959964, 1.959964]) * variance**0.5 == pytest.approx(ends, abs=1e-6)


@pytest.mark.parametrize("hits", [0, 3, 30])
def test_wilsons_interval_is_scipys(hits):
    found = wilson(hits / 30, 30)
    assert (found.low, found.high) == pytest.approx(
        binomtest(hits, 30).proportion_ci(method="wilson")
    )


@pytest.mark.parametrize("labels", [30, 100])
def test_intervals_cover_a_rare_share_and_beat_the_labels_alone(labels):
    truth, said = population(0, 20_000)
    assert said.mean() > truth.mean() + 0.04
    samples, whole = (
        np.random.default_rng(1).integers(len(truth), size=(1500, labels)),
        summed(said),
    )
    found = [corrected_share(truth[rows], said[rows], whole) for rows in samples]
    alone = [wilson(truth[rows].mean(), labels) for rows in samples]
    assert np.mean([share.low <= truth.mean() <= share.high for share in found]) >= 0.93
    assert sum(s.high - s.low for s in found) < 0.9 * sum(s.high - s.low for s in alone)


@given(st.integers(0, 1000), st.integers(1, 10))
def test_gaps_in_the_sample_only_widen_the_interval(seed, gaps):
    truth, said = population(seed, 1000, 0.3)
    whole = corrected_share(truth[:60], said[:60], summed(said))
    truth[:gaps] = np.nan
    found = corrected_share(truth[:60], said[:60], summed(said))
    assert found.low <= whole.low + 0.01 and found.high >= whole.high - 0.01
    assert found.high - found.low > whole.high - whole.low


def test_a_stray_label_far_down_the_sheet_spoils_nothing():
    assert (
        usable_length(np.array([True] * 20 + [False] + [True] * 20 + [False] * 99 + [True])) == 41
    )


@given(st.lists(st.integers(1, 70), min_size=1, max_size=20))
def test_periods_are_thick_enough_and_hold_every_row_once(sizes):
    starts = pd.date_range("2020-01-01", periods=len(sizes) + 1, freq="MS")
    cells = pd.DataFrame({"start": starts[:-1], "end": starts[1:], "rows": sizes})
    _, *dated = periods(cells, cells.set_index("start")["rows"])
    totals = [part["rows"].sum() for _, part in dated]
    assert all(total >= FEWEST_ROWS for total in totals)
    assert sum(totals) == sum(sizes) or (not dated and sum(sizes) < 2 * 35 + 70)


@pytest.mark.parametrize(
    ("start", "end", "name"),
    [
        ("2020-01-01", "2021-01-01", "2020"),
        ("2020-01-01", "2020-04-01", "Jan to Mar 2020"),
        ("2020-12-01", "2021-02-01", "Dec 2020 to Jan 2021"),
        ("2020-03-02", "2020-03-03", "2020-03-02"),
    ],
)
def test_periods_are_named_as_people_would(start, end, name):
    assert period_name(pd.Timestamp(start), pd.Timestamp(end)) == name
