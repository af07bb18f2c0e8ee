"""What an encoder learns from besides its labels: off-topic posts, and a teacher's probabilities.

Every text here comes from training rows.
"""

import re

import numpy as np
import pandas as pd

from climate_pipeline.models.calibration import softmax
from climate_pipeline.models.job import Session
from climate_pipeline.models.model import Model
from climate_pipeline.models.predictor import Predictor
from climate_pipeline.models.targets import soft_labels
from climate_pipeline.questions import CLIMATE_CHANGE
from climate_pipeline.schemas import TEXT_COLUMNS

LESSONS = "lessons.parquet"

_TEACHER_SHARE = 0.5
_MOST_BORROWED = 1500
_MOST_LENT = 9000
_MOST_OFF_TOPIC = 800
# Wide on purpose: a post is taken for off-topic only if nothing here matches.
_NEAR_CLIMATE = re.compile(
    "climat|warm|carbon|co2|emission|green|fossil|coal|oil|gas|fuel|renewabl|solar|wind|nuclear|"
    "energy|environment|planet|earth|ice|sea level|ocean|weather|temperatur|heat|pollut|scien|"
    "methane|ipcc|cop ?2|greta|extinct|sustainab|flood|drought|fire|denier|hoax|eco",
    re.IGNORECASE,
)


def training_rows(session: Session) -> tuple[pd.DataFrame, np.ndarray]:
    """The rows to train on, and for each the probabilities to aim at."""
    job, rows = session.job, session.side("train")
    if job.task == "stance":
        rows = pd.concat([rows, _off_topic(rows, job.seed)], ignore_index=True)
    probabilities = soft_labels(rows, job.task)
    if job.trainer == "teacher" or not job.features or not (job.features / LESSONS).exists():
        return rows, probabilities
    lessons = pd.read_parquet(job.features / LESSONS)
    taught = rows.merge(lessons[["uid", "target", "teacher"]], "left", on=["uid", "target"])
    has_lesson = taught["teacher"].notna().to_numpy()
    teacher = np.stack(taught["teacher"][has_lesson])
    probabilities[has_lesson] += _TEACHER_SHARE * (teacher - probabilities[has_lesson])
    unlabelled = lessons[lessons["uid"].isna()]
    return (
        pd.concat([rows, unlabelled], ignore_index=True),
        np.vstack([probabilities, *unlabelled["teacher"]]),
    )


def teach(teacher: Model, session: Session) -> pd.DataFrame:
    """The teacher's probabilities for the training rows, and for new rows made from their texts."""
    task, rows = session.job.task, session.side("train")
    if task == "stance":
        new = pd.concat(
            [_under_the_study_target(rows, session), _under_kindred_targets(rows, session)]
        )
    else:
        new = rows.assign(parent_text=rows["reply_text"], reply_text=rows["parent_text"])
    rows = pd.concat([rows, new.assign(uid=None, corpus="teacher-labelled")], ignore_index=True)
    probabilities = softmax(Predictor(teacher, session.runtime).logits(rows))
    return rows[["uid", "corpus", "target", *TEXT_COLUMNS[task]]].assign(
        teacher=list(probabilities)
    )


def _off_topic(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Climate corpora hold almost no post about anything else, so other targets lend theirs."""
    if not (rows["target"] == CLIMATE_CHANGE).any():
        return rows[:0]
    unrelated = rows[~_near_climate(rows["text"]) & ~_near_climate(rows["target"])]
    return _sample(unrelated, _MOST_OFF_TOPIC, seed).assign(
        corpus="off-topic", target=CLIMATE_CHANGE, label="ambiguous", votes=1.0
    )


def _under_the_study_target(rows: pd.DataFrame, session: Session) -> pd.DataFrame:
    """Posts labelled for other targets, and comments from the reply pairs, on topic or off."""
    job = session.job
    borrowed = [rows.loc[rows["target"] != job.target, ["text"]]]
    if job.features:
        pairs = pd.read_parquet(job.features).query("split == 'train'")
        comments = pairs.melt("community", TEXT_COLUMNS["agreement"], value_name="text")
        comments = comments.drop_duplicates("text")
        near = _near_climate(comments["community"].fillna(""))
        borrowed += [comments.loc[near, ["text"]], comments.loc[~near, ["text"]]]
    parts = [_sample(part, _MOST_BORROWED, job.seed) for part in borrowed]
    return pd.concat(parts).assign(target=job.target)


def _under_kindred_targets(rows: pd.DataFrame, session: Session) -> pd.DataFrame:
    """The study target's posts under the other climate targets, which have few labels each."""
    job = session.job
    own = rows["target"] == job.target
    kindred = rows.loc[~own & _near_climate(rows["target"]), "target"]
    lent = _sample(rows.loc[own, ["text"]], _MOST_LENT if len(kindred) else 0, job.seed)
    return lent.assign(target=np.random.default_rng(job.seed).choice(kindred, len(lent)))


def _near_climate(texts: pd.Series) -> np.ndarray:
    return np.array([bool(_NEAR_CLIMATE.search(text)) for text in texts], dtype=bool)


def _sample(rows: pd.DataFrame, most: int, seed: int) -> pd.DataFrame:
    return rows.sample(min(most, len(rows)), random_state=seed)
