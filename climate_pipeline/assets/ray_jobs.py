"""Runs the training entry point as a Ray job."""

import shlex
import time
from typing import Any

import dagster as dg

from climate_pipeline.errors import PipelineError, needing_extra
from climate_pipeline.models.job import Job


def run_as_ray_job(
    context: dg.AssetExecutionContext, command: list[str], job: Job, address: str
) -> Any:
    """The job takes a GPU, or else all cores of the largest node."""
    with needing_extra("ray"):
        import ray
        from dagster_ray import PipesRayJobClient

        from climate_pipeline.runtime.cluster import connect, processor

    connect(address)
    pipes, owner = PipesRayJobClient(address), {"climate-pipeline/study": str(job.cache)}
    _stop_leftovers(pipes.client, owner)
    cores = max(node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"])
    on_gpu = processor(job.compute) == "GPU"
    try:
        return pipes.run(
            context=context,
            submit_job_params={
                "entrypoint": shlex.join(command),
                "entrypoint_num_cpus": 0 if on_gpu else cores,
                "entrypoint_num_gpus": int(on_gpu),
                "metadata": owner,
            },
            extras={"job": job.model_dump(mode="json")},
        )
    except RuntimeError as error:
        raise PipelineError(
            f"{job.name} did not finish. The next run resumes it. {error}"
        ) from error


def _stop_leftovers(client: Any, owner: dict[str, str]) -> None:
    """A job that outlived a killed run would write beside this run's."""
    for job in client.list_jobs():
        if owner.items() <= (job.metadata or {}).items():
            while not client.get_job_status(job.submission_id).is_terminal():
                client.stop_job(job.submission_id)
                time.sleep(1)
