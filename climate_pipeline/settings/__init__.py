"""Every setting of a study. The descriptions become the reference in the docs."""

from dataclasses import replace
from functools import reduce
from typing import Any, Self

from pydantic import model_validator

from climate_pipeline.questions import (
    AGREEMENT,
    BUILT_IN,
    CLIMATE_CHANGE,
    SENTIMENT,
    STANCE,
    Question,
    towards,
)
from climate_pipeline.settings.corpora import Corpus
from climate_pipeline.settings.experiments import Experiments
from climate_pipeline.settings.features import (
    Emotions,
    Entities,
    Ner,
    Sentences,
    Sentiment,
    Themes,
    Tokens,
)
from climate_pipeline.settings.findings import Audit, Findings, Report
from climate_pipeline.settings.llm import Llm
from climate_pipeline.settings.models import Encoder, Gat, Sims, Teacher
from climate_pipeline.settings.own_questions import OwnQuestion, own_questions
from climate_pipeline.settings.reading import FileSettings, Filters, Reading
from climate_pipeline.settings.running import Automation, Compute, Energy, Ray
from climate_pipeline.settings.section import Section, setting


class Settings(Section):
    corpora: list[Corpus] = setting([], 'Public corpora to add, such as "waterloo".')
    target: str = setting(CLIMATE_CHANGE, "What a stance is taken towards.", min_length=1)
    languages: list[str] = setting(
        ["en"], "Posts marked as another language stay unlabelled. Empty labels all."
    )
    query_hashtags: list[str] = setting([], "Hashtags you collected by. No model sees them.")
    seed: int = setting(42, "Seeds the splits and all training.", ge=0, lt=2**31)
    always_train: bool = setting(
        False, "Train every model, even if there are too few labels for it to be chosen."
    )
    questions: dict[str, OwnQuestion] = setting(
        {},
        "Your own questions, by name.",
        examples=[
            '[questions.nuclear]\ntarget = "nuclear power"\nmentions = ["nuclear", "reactor"]'
        ],
    )
    llm: Llm = Llm()
    filters: Filters = Filters()
    reading: Reading = Reading()
    files: dict[str, FileSettings] = setting(
        {},
        "How to read files that do not explain themselves, by pattern within raw/.",
        examples=[
            '[files."tweets/wave*.csv"]\n'
            'columns = { text = "Inhalt", stance = "code" }\n'
            'labels = { "1" = "believe", "0" = "ambiguous", "-1" = "deny" }\n'
            'date_order = "day-first"'
        ],
    )
    ner: Ner = Ner()
    entities: Entities = Entities()
    sentiment: Sentiment = Sentiment()
    emotions: Emotions = Emotions()
    sentences: Sentences = Sentences()
    themes: Themes = Themes()
    tokens: Tokens = Tokens()
    gat: Gat = Gat()
    sims: Sims = Sims()
    stance_encoder: Encoder = Encoder()
    stance_teacher: Teacher = Teacher()
    agreement_encoder: Encoder = Encoder()
    agreement_teacher: Teacher = Teacher()
    encoder: Encoder = Encoder()
    findings: Findings = Findings()
    audit: Audit = Audit()
    report: Report = Report()
    experiments: Experiments = Experiments()
    energy: Energy = Energy()
    compute: Compute = Compute()
    ray: Ray = Ray()
    automation: Automation = Automation()

    @property
    def is_about_climate(self) -> bool:
        return any(word in self.target.casefold() for word in ("climate", "warming"))

    @property
    def must_train(self) -> bool:
        return self.always_train or self.experiments.enabled

    @property
    def asked(self) -> dict[str, Question]:
        """This study's questions. Each comes after those that it depends on."""
        stance, built_in = replace(STANCE, target=self.target), BUILT_IN
        if not self.is_about_climate:
            general = towards(self.target, stance.name)
            meanings = dict(zip(stance.labels, general.meanings.values(), strict=True))
            stance = replace(stance, asks=general.asks, meanings=meanings)
            built_in = {question.name: question for question in (STANCE, AGREEMENT)}
        built_in = built_in | {stance.name: stance}
        return built_in | own_questions(self.questions, built_in)

    @property
    def kept_columns(self) -> list[str]:
        """The user's columns that the study names. No others are stored."""
        answers = [own.answers for own in self.questions.values() if own.answers]
        return sorted({*self.reading.columns, *self.findings.columns, *answers})

    def encoder_section(self, question: Question) -> str:
        """The name of the section that sets up a question's encoder."""
        own = f"{question.name}_encoder"
        return own if own in type(self).model_fields else "encoder"

    def learned_beside(self, question: Question, section: str = "") -> list[Question]:
        """The other questions that its encoder, or the model of `section`, learns in one pass."""
        section = section or self.encoder_section(question)
        others = self.at(section).also if question.about == "posts" else []
        known = BUILT_IN | {SENTIMENT.name: SENTIMENT}
        return [known[name] for name in others if name != question.name]

    def at(self, path: str) -> Any:
        """The value at a path such as `gat.epochs` or `asked.stance`."""

        def inside(value: Any, key: str) -> Any:
            return value[key] if isinstance(value, dict) else getattr(value, key)

        return reduce(inside, path.split("."), self)

    @model_validator(mode="after")
    def refuse_overlapping_corpora(self) -> Self:
        if {"debagreement", "debagreement-fifth"} <= set(self.corpora):
            raise ValueError("'debagreement' contains 'debagreement-fifth': list only one")
        return self
