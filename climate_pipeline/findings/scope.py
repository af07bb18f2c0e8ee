"""Which posts each question's figures count, and how its audit sample is spread."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from climate_pipeline.questions import STANCE, TOPIC, Question
from climate_pipeline.settings import Findings
from climate_pipeline.settings.findings import CLIMATE_TERMS

MOST_GROUPS, OTHERS = 30, "(others)"


def topic_terms(settings: Findings, target: str) -> list[str]:
    """The words that name the topic. The climate's would not suit a study of something else."""
    if settings.topic_terms is not None:
        return settings.topic_terms
    return CLIMATE_TERMS if any(term in target.lower() for term in CLIMATE_TERMS) else [target]


def starts_with(terms: Iterable[str]) -> str:
    """A pattern for a word that starts with one of the terms. Without terms, any text matches."""
    choices = "|".join(r"\s+".join(map(re.escape, term.split())) for term in terms)
    return rf"(^|[^\pL\pN])({choices})" if choices else ""


@dataclass(frozen=True)
class Scope:
    questions: Mapping[str, Question]
    settings: Findings

    @property
    def stance(self) -> Question:
        return self.questions[STANCE.name]

    @property
    def terms(self) -> list[str]:
        return topic_terms(self.settings, self.stance.target)

    @property
    def goes_by_terms(self) -> bool:
        """Whether words decide what is on topic, in place of the question `topic`."""
        return self.settings.topic_terms is not None or TOPIC.name not in self.questions

    def conditions(self, question: Question) -> dict[str, str]:
        """The labels that a counted row has from other questions, in the order to ask them."""
        only = question.only
        if question == self.stance and not self.goes_by_terms:
            only = {TOPIC.name: TOPIC.headline}
        earlier = [self.conditions(self.questions[name]) for name in only]
        return {name: label for part in (*earlier, only) for name, label in part.items()}

    def follows_stance(self, question: Question) -> bool:
        """Whether it counts on-topic posts only, as stance does."""
        return self.stance.name in (question.name, *self.conditions(question))

    def drawn_by(self, question: Question) -> Question:
        """The question over whose labels its sample is spread.

        Topic, stance and claim share one sample, so that a coder reads each post once.
        """
        shares = self.follows_stance(question) or question.name in self.conditions(self.stance)
        return self.stance if shares and question.about == self.stance.about else question
