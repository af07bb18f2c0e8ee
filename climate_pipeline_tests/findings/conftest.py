"""A study of made-up posts whose model is a rule, so that every right answer is known."""

import numpy as np
import pandas as pd
import pytest

from climate_pipeline.models.predictor import Predictor
from climate_pipeline.study import create_study
from climate_pipeline_tests.findings.made_up import tweets
from climate_pipeline_tests.studies import Workbench

FRAMES = {
    name: f"It is about {name}." for name in ("costs", "health", "nature", "fairness", "other")
}


@pytest.fixture(scope="module")
def rule_model():
    def probabilities(self, rows, question):
        """The last label if the post holds a telltale word, and else the first."""
        telltale = "Lunch|Oil" if question.name == "topic" else "hoax"
        says_no = rows[question.text_columns[-1]].str.contains(telltale).to_numpy()
        size = len(question.labels)
        return 0.3 / size + 0.7 * np.eye(size)[-says_no.astype(int)]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Predictor, "probabilities", probabilities)
        yield


@pytest.fixture(scope="module")
def found(rule_model, tiny, tmp_path_factory):
    bench = Workbench(create_study(tmp_path_factory.mktemp("found") / "study"))
    bench.set(
        sentiment={"model": tiny["sentiment"]},
        sentences={"model": tiny["encoder"]},
        ner={"sample_size": 20},
        findings={"columns": ["party"]},
        report={"example_posts": True},
        audit={"posts": 200},
        questions={"frame": {"asks": "Which <i>frame</i> does it use?", "labels": FRAMES}},
    )
    (bench.study.root / "entities.csv").write_text("entity,action,into\n=Evil<b>,add,\nHope,add,\n")
    bench.write("tweets/a.csv", tweets(600, "2020-01-01"))
    bench.write("reddit/a.csv", pd.DataFrame([
        *(("Coal is fine", f"What a hoax {n}", "Climate bill passes") for n in range(24)),
        *(("Coal is fine", f"Quite so {n}", "Climate bill passes") for n in range(16)),
        *(("Oil is fine", f"Quite so, {n}", "A cat") for n in range(40)),
        *(("Methane is fine", f"What a hoax, {n}", "A cat") for n in range(3)),
    ], columns=["parent_text", "reply_text", "link_title"]).assign(
        author="secret_ann", parent_author="secret_bob", subreddit="u_secret_cy"
    ))  # fmt: skip
    bench.run()
    return bench
