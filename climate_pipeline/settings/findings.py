"""Settings for the findings, the audit and the report."""

from climate_pipeline.settings.section import Section, Term, setting

CLIMATE_TERMS = [
    "climate", "warming", "globalwarming", "greenhouse", "carbon", "co2", "emission",
    "fossil fuel", "ipcc", "net zero", "sea level", "paris agreement", "green new deal",
]  # fmt: skip


class Findings(Section):
    """What the findings count."""

    topic_terms: list[Term] | None = setting(
        None,
        "If set, a post is on topic if a word in it or in its thread's title starts with one of "
        "these, whatever the model says. An empty list counts all posts.",
        examples=['["climate", "warming"]'],
    )
    columns: list[Term] = setting([], 'Columns of yours to give the shares by, such as "party".')
    not_emotions: list[Term] = setting(
        ["change", "trump", "gore", "bush", "pope"],
        "Lexicon words that name the topic or a person. Entities' names are left out anyway.",
    )


class Audit(Section):
    """The random sample in output/audit/. Your labels for it correct the shares."""

    posts: int = setting(300, "Posts on each sheet.", ge=0, le=100_000)
    pairs: int = setting(300, "Replies on each sheet.", ge=0, le=100_000)


class Report(Section):
    """output/report.html."""

    example_posts: bool = setting(False, "Quote posts. A search for a quote finds its author.")
