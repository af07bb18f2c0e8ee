"""The graph that people see, for any settings."""

from pathlib import Path

import pytest

from climate_pipeline.assets.jobs import selections
from climate_pipeline.definitions import study_graph
from climate_pipeline.settings import Settings
from climate_pipeline.study import Study

CHAIN = [
    "tweet_files", "posts", "named_entities", "climate_entities", "reply_graph", "climatesent_gat",
    "agreement_predictions", "observations", "trends", "report",
]  # fmt: skip
OWN_QUESTIONS = {
    "nuclear": {"target": "nuclear power"},
    "frame": {"asks": "Which?", "only": {"nuclear": "favor"}, "labels": {"a": "A.", "b": "B."}},
}
STUDIES = [
    {},
    {"target": "vaccines", "themes": {"count": 0}},
    {"questions": OWN_QUESTIONS},
    {"corpora": ["waterloo"], "experiments": {"enabled": True}, "stance_teacher": {"epochs": 1}},
    {"gat": {"epochs": 0}, "sims": {"epochs": 0}, "experiments": {"enabled": True}},
]


def graph_of(**settings):
    return study_graph(Study(Path("study")), Settings.model_validate(settings))


def test_the_default_graph_is_small_and_keeps_the_chain():
    graph = graph_of()
    assert len(graph.assets) <= 38
    assert sum(len(graph.drawn_parents(name)) for name in graph.assets) <= 2 * len(graph.assets)
    for above, below in zip(CHAIN, CHAIN[1:], strict=False):
        assert above in graph.needed_for({below}, without=set())


def test_what_the_settings_switch_off_is_not_in_the_graph():
    assert not graph_of().in_group("experiments")
    assert not {"public_corpora", "stance_teacher"} & set(graph_of().assets)
    off = graph_of(gat={"epochs": 0}, sims={"epochs": 0})
    assert not {"climatesent_gat", "reply_graph", "sims", "token_embeddings"} & set(off.assets)


@pytest.mark.parametrize("settings", STUDIES)
def test_in_every_job_the_drawn_edges_put_each_asset_after_all_that_it_reads(settings):
    graph = graph_of(**settings)
    assert {graph.asset_of[s.name] for s in graph.stages.values() if s.pool} == graph.training
    for job, selected in selections(graph).items():
        above = {}
        for name in (name for name in graph.assets if name in selected):
            drawn = graph.drawn_parents(name) & selected
            above[name] = drawn.union(*(above[parent] for parent in drawn))
            assert graph.parents[name] & selected <= above[name], (job, name)
