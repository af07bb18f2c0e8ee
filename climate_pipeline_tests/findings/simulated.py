"""Made-up posts whose true labels are known, a model that errs, and the findings on both.

The real stages run on real Parquet, but without Dagster and the models, so a study takes a second.
"""

from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import orjson
import pandas as pd

from climate_pipeline.assets import audit, findings
from climate_pipeline.corpus.audit import read_audit_labels
from climate_pipeline.corpus.audit_keys import with_posts
from climate_pipeline.corpus.schemas import LABELLED, POSTS, REPLIES
from climate_pipeline.findings.schemas import AUDIT_LABELS
from climate_pipeline.models.schemas import predictions_schema
from climate_pipeline.questions import AGREEMENT, CLAIM, STANCE, TOPIC
from climate_pipeline.runtime.parquet import write_table
from climate_pipeline.settings import Settings

DAY = pd.Timedelta(days=1)


def made_up_posts(seed, size, denial=0.15, **columns):
    """`denial` is each post's chance to deny. The true labels are in columns of their names."""
    random = np.random.default_rng(seed)
    numbers = np.arange(size)
    denies = random.random(size) < denial
    return pd.DataFrame({
        "uid": [f"{seed}-{number}" for number in numbers],
        "text": [f"Post {number} of {seed}" for number in numbers],
        "corpus": "study",
        "platform": "reddit",
        "is_retweet": False,
        "time": pd.Timestamp("2020-01-01", tz="UTC") + (360 * numbers // size) * DAY,
        "topic": np.where(random.random(size) < 0.75, "on_topic", "off_topic"),
        "stance": np.where(denies, "deny", random.choice(STANCE.labels[:2], size)),
        "claim": random.choice(CLAIM.labels, size, p=[0.1, 0.2, 0.1, 0.1, 0.5]),
        **columns,
    })  # fmt: skip


def model_answers(question, truth, seed=0, skill=3.5, bias=0.0):
    """Calibrated to the labels' shares, but for `bias`, which is added to the last one's score."""
    is_true = truth.to_numpy()[:, None] == np.array(question.labels)
    noise = np.random.default_rng([seed, len(question.name), 1]).normal(size=is_true.shape)
    scores = np.log(is_true.mean(axis=0) + 1e-3) + skill * is_true + skill**0.5 * noise
    scores[:, -1] += bias
    answers = pd.DataFrame(np.exp(scores), truth.index, question.probability_columns)
    answers = answers.div(answers.sum(axis=1), axis=0)
    labels = np.array(question.labels)[scores.argmax(axis=1)]
    return answers.assign(**{question.name: labels}, model="shipped")


def no_answers(question, posts):
    empty = pd.DataFrame(np.nan, posts.index, question.probability_columns)
    return empty.assign(**dict.fromkeys([question.name, "model"], pd.Series(dtype="str")))


@dataclass
class Simulation:
    folder: Path
    posts: pd.DataFrame
    settings: Settings = field(default_factory=Settings)
    answers: dict = field(default_factory=dict)
    """By question. The built-in ones for posts default to `model_answers`."""

    def __post_init__(self):
        self.folder.mkdir(exist_ok=True)
        self.step = SimpleNamespace(notes=[], previous=self.folder / "none")
        self.step.checkpoints = self.folder / "scratch"
        modules = (audit, findings)
        self.stages = {one.name: one for each in modules for one in each.stages(self.settings)}
        own = self.posts[self.settings.kept_columns].astype("str")
        extra = [orjson.dumps(cells).decode() for cells in own.to_dict("records")] or None
        posts = self.posts.assign(extra=extra)
        absent = dict.fromkeys(set(POSTS.names) - set(posts))
        write_table(self.path("posts"), posts.assign(**absent), POSTS)
        write_table(self.path("replies"), [], REPLIES)
        write_table(self.path("labels"), [], LABELLED)
        for question in (TOPIC, STANCE, CLAIM):
            self.answers.setdefault(question.name, model_answers(question, posts[question.name]))
        for task, answers in self.answers.items():
            answers.assign(uid=posts["uid"], is_asked=True).to_parquet(
                self.path(f"{task}_predictions")
            )
        write_table(self.path("agreement_predictions"), [], predictions_schema(AGREEMENT))
        self.build("audit_keys")
        self.hand_in()

    def path(self, name):
        return self.folder / f"{name}.parquet"

    def build(self, *names):
        """The last of the tables."""
        for name in names:
            stage = self.stages[name]
            write_table(self.path(name), self._call(stage), stage.schema)
        return pd.read_parquet(self.path(name))

    def sheets(self):
        self.step.output = self.folder / f"audit-{len(list(self.folder.glob('audit-*')))}"
        self.step.output.mkdir()
        self._call(self.stages["audit_sample"])
        return {file.stem: pd.read_csv(file, dtype=str) for file in self.step.output.glob("*.csv")}

    def filled_in(self, name, *columns):
        """As a coder who knows the truth would fill in these columns, or all of them."""
        sheet, truth = self.sheets()[name], self.posts.set_index("text")
        for task in columns or set(sheet) & set(self.settings.asked):
            sheet[task] = sheet["text"].map(truth[task])
        return sheet

    def hand_in(self, **sheets):
        """Makes these the only sheets in raw/."""
        rows = [
            ("audit", cells["audit_key"], f"raw/{name}.csv", line, orjson.dumps(cells).decode())
            for name, sheet in sheets.items()
            for line, cells in enumerate(sheet.fillna("").to_dict("records"), 2)
        ]
        records = pd.DataFrame(rows, columns=["status", "id", "file", "line", "extra"])
        records.astype({"status": "str"}).to_parquet(self.path("records"))
        labels = read_audit_labels([self.path("records")], self.settings.asked)
        labels = with_posts(labels, self.path("audit_keys")) if len(labels) else labels
        write_table(self.path("audit_labels"), labels, AUDIT_LABELS)
        self.build("observations")

    def overall(self, task, label):
        trends = self.build("trends").query("by == 'all' and period == 'all'")
        return trends.set_index(["task", "label", "retweets"]).loc[task, label, "with"]

    def _call(self, stage):
        arguments = {key: self.settings.at(name) for key, name in stage.settings.items()}
        for key, name in stage.upstream.items():
            arguments[key] = self.path(name) if self.path(name).exists() else None
        takes_step = "step" in stage.build.__annotations__
        return stage.build(**arguments, **({"step": self.step} if takes_step else {}))
