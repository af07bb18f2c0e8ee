"""Makes the stages of one asset into a Dagster asset, which refuses to build on stale input."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from climate_pipeline.assets.automation import record_attempt
from climate_pipeline.assets.building import Builder
from climate_pipeline.assets.freshness import inputs_at_a_glance, record_report
from climate_pipeline.assets.graph import Graph
from climate_pipeline.assets.jobs import left_out
from climate_pipeline.assets.metadata import column_schema, dagster_metadata
from climate_pipeline.assets.stage import Stage
from climate_pipeline.errors import USER_ERRORS, PipelineError, is_full_disk, plain_message
from climate_pipeline.runtime.files import value_digest
from climate_pipeline.runtime.progress import following

Event = dg.AssetMaterialization | dg.MaterializeResult


def as_asset(graph: Graph, name: str, version: int, url: str | None) -> dg.AssetsDefinition:
    """`url` is where a browser can open the asset."""
    stage, parts = graph.stages[name], graph.parts[name]
    resources = {"study", *(key for part in parts for key in part.resources)}
    drawn = graph.drawn_parents(name)
    about: dict[str, Any] = {"open": dg.MetadataValue.url(url)} if url else {}
    if hidden := graph.parents[name] - drawn:
        about["also reads"] = ", ".join(sorted(hidden))

    @dg.asset(
        name=name,
        group_name=graph.shown_group(name),
        description=_description(stage, parts, url),
        deps=drawn,
        code_version=str(version),
        metadata=about | _columns(stage),
        pool=stage.pool,
        required_resource_keys=resources | ({"training"} if stage.pool else set()),
    )
    def asset(context: dg.AssetExecutionContext):  # type: ignore[no-untyped-def]
        try:
            with following(context.log.info):
                yield from _materialize(context, graph, name, version)
        except Exception as error:
            # DuckDB wraps an interrupt in an error of its own, after which the run would go on.
            if isinstance(error.__cause__, KeyboardInterrupt | dg.DagsterExecutionInterruptedError):
                raise error.__cause__ from None
            if isinstance(error, USER_ERRORS) or is_full_disk(error):
                raise dg.Failure(plain_message(error), allow_retries=False) from None
            raise

    return asset


def _materialize(
    context: dg.AssetExecutionContext, graph: Graph, name: str, version: int
) -> Iterator[Event]:
    def train(**task: Any) -> Any:
        return context.resources.training.run(context, graph.settings, **task)

    up_to_date: set[str] = context.resources.study.up_to_date
    is_first_step = not up_to_date
    _require_current_inputs(graph, name, left_out(graph, context.job_name), up_to_date)
    if is_first_step:
        record_attempt(graph)
    inputs = inputs_at_a_glance(graph, name)
    parts = graph.parts[name]
    resources = {key: getattr(context.resources, key) for part in parts for key in part.resources}
    builder = Builder(graph.ledger, graph.settings, train, resources)
    for stage in parts:
        metadata = builder.bring_up_to_date(stage)
        up_to_date.add(stage.name)
        if stage.name == name:
            own = dagster_metadata(metadata)
        else:
            about = _columns(stage) | {"built by": dg.MetadataValue.asset(dg.AssetKey(name))}
            yield dg.AssetMaterialization(
                stage.name, stage.description, dagster_metadata(metadata) | about
            )
    record_report(graph, name, version, inputs)
    content = value_digest([graph.ledger.data_version(stage.name) for stage in parts])
    yield dg.MaterializeResult(metadata=own, data_version=dg.DataVersion(content))


def _require_current_inputs(
    graph: Graph, asset: str, taken_as_is: set[str], up_to_date: set[str]
) -> None:
    """Checks each stage above the asset that this run has not built or checked already."""
    ledger, verdicts = graph.ledger, dict[str, bool]()

    def is_current(name: str) -> bool:
        if name in up_to_date or graph.asset_of[name] in taken_as_is:
            return True
        if name not in verdicts:
            above = [is_current(upstream) for upstream in ledger.upstream(name)]
            is_own = graph.asset_of[name] == asset
            verdicts[name] = is_own or (all(above) and ledger.is_current(name, graph.settings))
        return verdicts[name]

    for stage in graph.parts[asset]:
        is_current(stage.name)
    if stale := {graph.asset_of[name] for name, verdict in verdicts.items() if not verdict}:
        names = ", ".join(name for name in graph.assets if name in stale)
        raise PipelineError(
            f"{asset} was not built, as its inputs are out of date. Materialize it together with "
            f'{names}, or press "Materialize unsynced".'
        )
    up_to_date.update(name for name in verdicts if graph.asset_of[name] != asset)


def _description(stage: Stage, parts: list[Stage], url: str | None) -> str:
    paragraphs = [f"**[Open the {stage.name}]({url})**"] if url else []
    paragraphs.append(stage.description)
    # The catalog shows a folded stage's preview and columns only among its events.
    if folded := [part.name for part in parts if part is not stage]:
        links = (f"[{name}](/assets/{name}?view=events)" for name in folded)
        paragraphs.append(f"Also builds {', '.join(links)}.")
    return "\n\n".join(paragraphs)


def _columns(stage: Stage) -> dict[str, Any]:
    return {"dagster/column_schema": column_schema(stage.schema)} if stage.schema else {}
