"""Settings for a study's own questions, and for the language model that may answer them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from climate_pipeline.questions import Question, towards
from climate_pipeline.settings.section import Section, Term, setting


class OwnQuestion(Section):
    """A stance on a target, or a codebook of your own."""

    target: str = setting("", "What authors are in favor of, neutral on or against.")
    mentions: list[Term] = setting([], "Ask only of posts with a word that starts with one.")
    asks: str = setting("", "The question, as you would put it to a coder.")
    labels: dict[str, str] = setting({}, "Each label with its definition.")
    about: Literal["posts", "replies"] = setting("posts", "posts or replies.")
    only: dict[str, str] = setting({}, "Ask only where other questions gave these labels.")
    answers: str = setting("", "A column of yours with answers that were made elsewhere.")


class Llm(Section):
    """A server with OpenAI's chat API. It needs the extra `llm`."""

    address: str = setting("", "Such as http://127.0.0.1:11434/v1. Empty sends nothing out.")
    model: str = setting("", "The model's name on that server.")


def own_questions(
    stated: Mapping[str, OwnQuestion], built_in: Mapping[str, Question]
) -> dict[str, Question]:
    return {
        name: replace(
            towards(own.target, name) if own.target else Question(name, own.asks, own.labels),
            about=own.about,
            only=own.only,
            mentions=tuple(own.mentions),
            answers=own.answers,
        )
        for name, own in stated.items()
    }
