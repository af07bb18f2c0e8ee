"""Audits of one population, drawn again and again as the sheets draw them."""

import numpy as np
import pandas as pd

from climate_pipeline.findings.intervals import share_interval
from climate_pipeline.findings.shares import Rows, Truth, corrected


def as_rows(strata, said):
    ones = np.ones(len(said))
    return Rows(strata, 0 * ones, ones, ones, said)


def intervals(shares, rows):
    table = pd.DataFrame(shares).assign(
        share=lambda table: table["value"],
        effective_labels=[share.size for share in shares],
        effective_rows=rows,
        freedom=np.inf,
    )
    table["low"], table["high"] = share_interval(table)
    return table


def repeated_audits(truth, said, strata, labels, repeats):
    """`truth` is 1 or 0 for each row, `said` the model's probability, and `strata` its label."""
    strata = np.unique(strata, return_inverse=True)[1]
    sizes = np.bincount(strata)
    zeros, counts = 0.0 * sizes, 1.0 * sizes
    everything = Rows(np.arange(len(sizes)), zeros, counts, counts, np.bincount(strata, said))
    chances = (1 + sizes.mean() / sizes)[strata]
    random, shares = np.random.default_rng(labels), []
    while len(shares) < repeats:
        rows = np.argpartition(random.random(len(truth)) / chances, labels)[:labels]
        if len(set(strata[rows])) == len(sizes):
            sample = as_rows(strata[rows], said[rows])
            shares.append(corrected(everything, sample, Truth(np.ones(labels), truth[rows])))
    return intervals(shares, len(truth))
