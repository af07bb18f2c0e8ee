"""Builds and runs small studies with the real definitions."""

import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass, field

import dagster as dg
import pandas as pd
import tomlkit

from climate_pipeline.assets.jobs import left_out
from climate_pipeline.assets.resources import TrainingResource
from climate_pipeline.definitions import study_definitions, study_graph
from climate_pipeline.models.job import Job
from climate_pipeline.study import TEMPLATES, Study, create_study
from climate_pipeline.train import run_job

SAMPLE = TEMPLATES / "sample"
COMMAND = [sys.executable, "-m", "climate_pipeline"]
TWEETS, COMMENTS = "tweets/sample_tweets.csv", "reddit/sample_comments.csv"


class InlineTraining(TrainingResource):
    """Saves the seconds that a new process spends importing torch."""

    def run(self, context, settings, /, **task):
        return run_job(Job(compute=settings.compute, seed=settings.seed, **task))


@dataclass
class Workbench:
    study: Study
    trainer: TrainingResource = field(default_factory=InlineTraining)

    @classmethod
    def create(cls, root, tiny):
        bench = cls(create_study(root, "sample"))
        encoder = {"backbone": tiny["nli"], "epochs": 5, "learning_rate": 0.003}
        bench.set(
            sentiment={"model": tiny["sentiment"]},
            sentences={"model": tiny["encoder"]},
            tokens={"model": tiny["encoder"], "text_tokens": 12, "affect_tokens": 6},
            gat={"epochs": 12, "learning_rate": 0.01},
            sims={"epochs": 3, "width": 8, "learning_rate": 0.01},
            # With less training, it would predict one class only and be discarded.
            stance_encoder=encoder | {"epochs": 8, "learning_rate": 0.01},
            agreement_encoder=encoder,
        )
        return bench

    def copy_to(self, root):
        shutil.copytree(self.study.root, root)
        return Workbench(Study(root))

    def set(self, **changes):
        path = self.study.root / "study.toml"
        document = tomlkit.parse(path.read_text())
        for key, value in changes.items():
            if isinstance(value, dict) and key in document:
                document[key].update(value)
            else:
                document[key] = value
        path.write_text(tomlkit.dumps(document))

    def definitions(self):
        return study_definitions(self.study, self.trainer)

    def execute(self, job="everything", assets=None, instance=None, *, exactly=False):
        """`assets` may name folded stages. Unless `exactly`, the assets above them run too."""
        if assets and not exactly:
            graph = study_graph(self.study)
            named = {graph.asset_of[name] for name in assets}
            assets = graph.needed_for(named, without=left_out(graph, job))
        return (
            self.definitions()
            .resolve_job_def(job)
            .execute_in_process(
                {"loggers": {"console": {"config": {"log_level": "ERROR"}}}},
                instance,
                asset_selection=assets and [dg.AssetKey(name) for name in assets],
                raise_on_error=False,
            )
        )

    def run(self, job="everything", assets=None):
        """The metadata of each stage that was recomputed."""
        result = self.execute(job, assets)
        assert result.success, failures(result)
        return {name: facts for name, facts in metadata(result).items() if facts["recomputed"]}

    def run_models(self):
        """As `run`, but without the findings, whose charts take seconds."""
        graph = study_graph(self.study)
        skipped = graph.in_group("findings") | graph.in_group("experiments")
        return self.run(assets=set(graph.assets) - skipped)

    def table(self, name):
        return pd.read_parquet(self.study.output / f"{name}.parquet")

    def raw(self, name):
        return pd.read_csv(self.study.raw / name, dtype=str, keep_default_na=False)

    def write(self, name, rows):
        pd.DataFrame(rows).to_csv(self.study.raw / name, index=False)


def metadata(result):
    return {
        event.asset_key.to_user_string(): {
            key: entry.value for key, entry in event.materialization.metadata.items()
        }
        for event in result.get_asset_materialization_events()
    }


def failures(result):
    return [event.step_failure_data.error.to_string() for event in result.get_step_failure_events()]


def command(*arguments, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options
    )


def start_run(bench):
    return subprocess.Popen(
        [*COMMAND, "run", bench.study.root],
        stderr=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        text=True,
        # A test runner in the background ignores Ctrl+C, which the run would inherit.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_for(condition, seconds=120, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(pause)
    return found
