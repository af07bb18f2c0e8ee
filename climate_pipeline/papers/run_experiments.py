"""Carries out one paper's runs on every corpus, in the training process."""

import pandas as pd

from climate_pipeline.evaluation.breakdown import provenance
from climate_pipeline.models.job import Job, Outcome
from climate_pipeline.papers.gat_plan import GatPlan
from climate_pipeline.papers.runner import Runner
from climate_pipeline.papers.sims_plan import SimsPlan
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.settings import Settings


def run_experiments(job: Job) -> Outcome:
    runner, examples = Runner(job, Runtime(job.compute, job.cache)), pd.read_parquet(job.examples)
    # A missing device is an error, where a missing backbone is only a run that was not made.
    device = runner.runtime.hardware.device.type
    plan = (GatPlan if job.question.about == "replies" else SimsPlan)(
        runner, Settings(**job.settings)
    )
    for _, rows in examples.groupby("corpus"):
        plan.carry_out(rows)
    runner.publish()
    missing = [run for run in runner.runs if run["not_run"]]
    return Outcome(
        skipped=list(dict.fromkeys(f"Not run: {r['variant']}: {r['not_run']}" for r in missing)),
        models_used=sorted(runner.runtime.models_used),
        device=device,
        provenance=provenance(examples),
    )
