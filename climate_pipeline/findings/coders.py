"""Turns the labels of several coders into one answer per row, and says how well they agree."""

import pandas as pd

from climate_pipeline.questions import Question


def todays_labels(audit: pd.DataFrame, question: Question) -> pd.DataFrame:
    """Without the labels that match no post, or that were given for another target."""
    is_for_question = (audit["task"] == question.name) & (audit["target"] == question.target)
    return audit[is_for_question & audit["uid"].notna()]


def by_coder(labels: pd.DataFrame) -> pd.DataFrame:
    """A row per uid and a column per coder.

    A new sheet comes with the earlier labels filled in. So where a file repeats another on every
    row that they share, the two are one coder.
    """
    coders: dict[str, pd.Series] = {}
    files: dict[str, set[str]] = {}
    for (file, coder), rows in labels[~labels["is_settled"]].groupby(["file", "coder"]):
        given = rows.drop_duplicates("uid", keep="last").set_index("uid")["label"]
        same = (name for name in coders if file not in files[name] and _agree(given, coders[name]))
        name = next(same, coder)
        coders[name] = coders.get(name, given).combine_first(given)
        files.setdefault(name, set()).add(file)
    settled = labels[labels["is_settled"]].drop_duplicates("uid").set_index("uid")["label"]
    return _without_consensus(pd.DataFrame(coders), settled)


def _without_consensus(coded: pd.DataFrame, settled: pd.Series) -> pd.DataFrame:
    """After several coders, a new sheet holds what they agreed on. That is no further reading."""
    for name in list(coded) if coded.shape[1] > 2 else ():
        others = coded.drop(columns=name).dropna(how="all")
        modes = others.mode(axis=1)
        consensus = settled.combine_first(modes.loc[modes.count(axis=1) == 1, 0])
        if others.shape[1] > 1 and _agree(coded[name].dropna(), consensus):
            rest = coded[name].drop(consensus.index, errors="ignore")
            coded = coded.assign(**{name: rest}).dropna(axis=1, how="all")
    return coded


def votes(labels: pd.DataFrame, question: Question) -> pd.DataFrame:
    """A row per uid and a column per label: 1 for the settled label, or else the commonest.

    Labels that tie share the 1, so an unsettled row counts as its coders do on average.
    """
    if labels.empty:
        return pd.DataFrame(columns=list(question.labels), dtype=float)
    given = by_coder(labels).stack().dropna().droplevel(1)
    settled = labels[labels["is_settled"]].set_index("uid")["label"]
    given = pd.concat([given[~given.index.isin(settled.index)], settled])
    counts = pd.get_dummies(given).groupby(level=0).sum()
    counts = counts.reindex(columns=list(question.labels), fill_value=0)
    is_top = counts.eq(counts.max(axis=1), axis=0)
    return is_top.div(is_top.sum(axis=1), axis=0).astype(float)


def agreed(labels: pd.DataFrame, question: Question) -> pd.Series:
    """The label of each uid that has just one."""
    shares = votes(labels, question)
    return shares[shares.max(axis=1) == 1].idxmax(axis=1)


def disagreements(labels: pd.DataFrame) -> pd.DataFrame:
    """The rows of `by_coder` on which coders differ and that nobody has settled."""
    coded = by_coder(labels)
    is_settled = coded.index.isin(labels.loc[labels["is_settled"], "uid"])
    return coded[(coded.nunique(axis=1) > 1) & ~is_settled]


def reliability(labels: pd.DataFrame) -> dict[str, float | None]:
    """Krippendorff's alpha for nominal labels, before any disagreement was settled."""
    import krippendorff

    coded = by_coder(labels)
    shared = coded[coded.count(axis=1) > 1]
    counts = pd.get_dummies(shared.stack().dropna()).groupby(level=0).sum()
    alpha = None
    if counts.shape[1] > 1:
        alpha = krippendorff.alpha(value_counts=counts.to_numpy(), level_of_measurement="nominal")
    return {
        "coders": coded.shape[1],
        "double_coded": len(shared),
        "alpha": alpha,
        "unsettled": len(disagreements(labels)),
    }


def _agree(one: pd.Series, other: pd.Series) -> bool:
    shared = one.index.intersection(other.index)
    return len(shared) > 0 and bool((one[shared] == other[shared]).all())
