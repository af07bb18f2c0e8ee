"""New, unlabelled rows made from training texts, for a teacher to label."""

import pandas as pd

from climate_pipeline.models.job import Session

_MOST_BORROWED = 3000


def new_rows(session: Session) -> pd.DataFrame:
    """Pairs with their sides swapped, or texts labelled for another target or question."""
    job, rows = session.job, session.side("train")
    if job.question.about == "replies":
        return rows.assign(parent_text=rows["reply_text"], reply_text=rows["parent_text"])
    texts = [rows.loc[rows["target"] != job.question.target, "text"]]
    for file in job.borrowed_examples:
        examples = pd.read_parquet(file).query("split == 'train'")
        texts += [column for _, column in examples.filter(regex="text$").items()]
    distinct = pd.concat(texts).drop_duplicates()
    borrowed = distinct.sample(min(_MOST_BORROWED, len(distinct)), random_state=job.seed)
    return pd.DataFrame({"text": borrowed, "target": job.question.target, "community": None})
