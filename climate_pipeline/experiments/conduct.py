"""Carries out one paper's runs on every corpus, in the training process."""

import pandas as pd

from climate_pipeline.evaluation.tables import provenance
from climate_pipeline.experiments.gat_plan import GatPlan
from climate_pipeline.experiments.lab import Lab
from climate_pipeline.experiments.sims_plan import SimsPlan
from climate_pipeline.models.job import Job, Outcome
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.settings import Settings


def conduct(job: Job) -> Outcome:
    lab, examples = Lab(job, Runtime(job.compute, job.cache)), pd.read_parquet(job.examples)
    # A missing device is an error, where a missing backbone is only a run that was not made.
    device = lab.runtime.hardware.device.type
    plan = (SimsPlan if job.task == "stance" else GatPlan)(lab, Settings(**job.settings))
    for _, rows in examples.groupby("corpus"):
        plan.carry_out(rows)
    lab.publish()
    missing = [run for run in lab.runs if run["not_run"]]
    return Outcome(
        skipped=list(dict.fromkeys(f"Not run: {r['variant']}: {r['not_run']}" for r in missing)),
        models_used=sorted(lab.runtime.models_used),
        device=device,
        provenance=provenance(examples),
    )
