"""The estimates and their intervals, against other libraries and in repeated samples."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from climate_pipeline.findings.intervals import share_interval
from climate_pipeline.findings.periods import FEWEST_ROWS, period_name, periods
from climate_pipeline.findings.shares import Truth, corrected, usable_length
from climate_pipeline_tests.findings.repeated import as_rows, intervals, repeated_audits


def population(seed, size, share=0.1):
    """True labels, and the probabilities of a good model that overstates the share."""
    random = np.random.default_rng(seed)
    truth = (random.random(size) < share).astype(float)
    return truth, 1 / (1 + np.exp(2.5 - 4 * truth - 1.3 * random.normal(size=size)))


def from_the_first(count, truth, said):
    rows = (as_rows(np.zeros(size, int), said[:size]) for size in (len(said), count))
    return corrected(*rows, Truth(np.ones(count), truth[:count]))


@given(st.integers(0, 1000), st.integers(200, 400), st.integers(3000, 9000))
def test_with_one_stratum_the_estimate_and_its_interval_are_ppi_pythons(seed, labelled, others):
    with warnings.catch_warnings():
        from ppi_py import ppi_mean_ci

    truth, said = population(seed, labelled + others, 0.3)
    share = from_the_first(labelled, truth, said)
    ends = np.ravel(ppi_mean_ci(truth[:labelled], said[:labelled], said[labelled:], alpha=0.05))
    variance = share.variance + share.value * (1 - share.value) / len(truth)
    assert share.value == pytest.approx(ends.mean(), abs=0.006)
    assert 2 * 1.96 * variance**0.5 == pytest.approx(ends[1] - ends[0], rel=0.08)


@pytest.mark.parametrize("hits", [0, 3, 30])
def test_a_count_of_independent_rows_gets_wilsons_interval(hits):
    share = {"lowest": hits / 30, "highest": hits / 30, "effective_rows": 30}
    found = share_interval(pd.DataFrame([share]).assign(freedom=np.inf, effective_labels=np.inf))
    assert np.ravel(found) == pytest.approx(binomtest(hits, 30).proportion_ci(method="wilson"))


@pytest.mark.parametrize(("share", "labels"), [(0.1, 40), (0.1, 300), (0.01, 300)])
def test_intervals_cover_a_rare_share_that_the_model_overstates(share, labels):
    truth, said = population(0, 10_000, share)
    assert said.mean() > truth.mean() + 0.04
    found = repeated_audits(truth, said, (said > 0.5).astype(int), labels, repeats=400)
    assert ((found["low"] <= truth.mean()) & (truth.mean() <= found["high"])).mean() >= 0.93
    assert found["share"].mean() == pytest.approx(truth.mean(), abs=0.006)
    alone = binomtest(round(share * labels), labels).proportion_ci(method="wilson")
    assert (found["high"] - found["low"]).mean() < alone.high - alone.low


@given(st.integers(0, 1000), st.integers(1, 10))
def test_blank_rows_in_the_sample_only_widen_the_interval(seed, blanks):
    truth, said = population(seed, 1000, 0.3)
    gapped = np.where(np.arange(1000) < blanks, np.nan, truth)
    shares = [from_the_first(60, labels, said) for labels in (truth, gapped)]
    (low, wider_low), (high, wider_high) = intervals(shares, 1000)[["low", "high"]].to_numpy().T
    assert wider_low <= low + 0.01 and wider_high >= high - 0.01
    assert wider_high - wider_low > high - low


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
