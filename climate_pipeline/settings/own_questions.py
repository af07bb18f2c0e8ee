"""Settings for a study's own questions."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Literal, Self

from pydantic import model_validator

from climate_pipeline.errors import PipelineError, suggestion
from climate_pipeline.questions import BUILT_IN, SENTIMENT, Question, towards
from climate_pipeline.settings.section import Section, Term, setting

# A name becomes part of the names of files, assets and columns, and a label of columns' names.
_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_LABEL = re.compile(r"[^\W_]([\w -]{0,38}[^\W_])?")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d")
_READ_AS_BLANK = ("na", "nan", "null")


class OwnQuestion(Section):
    """A stance on a target, or a codebook of your own."""

    target: str = setting("", "What authors are in favor of, neutral on or against.")
    mentions: list[Term] = setting([], "Ask only of posts with a word that starts with one.")
    asks: str = setting("", "A codebook's question, as you would put it to a coder.")
    labels: dict[str, str] = setting({}, "A codebook's labels, each with its definition.")
    about: Literal["posts", "replies"] = setting("posts", "posts or replies.")
    only: dict[str, str] = setting({}, "Ask only where other questions gave these labels.")
    answers: str = setting("", "A column of yours with answers that were made elsewhere.")

    @model_validator(mode="after")
    def refuse_mistakes(self) -> Self:
        if not self.target:
            _check_labels(self.labels)
        elif not any(map(str.isalpha, self.target)):
            raise ValueError("'target' must name something in words, such as \"nuclear power\"")
        elif self.labels or self.asks:
            raise ValueError(
                "a 'target' brings its own question and the labels favor, neutral and against. "
                "Remove either 'target', or 'asks' and 'labels'"
            )
        elif self.about != "posts":
            raise ValueError("a 'target' is asked of posts, which include replies. Remove 'about'")
        return self

    def as_question(self, name: str) -> Question:
        codebook = Question(name, self.asks or "Which label fits best?", self.labels)
        return replace(
            towards(self.target.strip(), name) if self.target else codebook,
            about=self.about,
            only=self.only,
            mentions=tuple(self.mentions),
            answers=self.answers,
        )


def own_questions(
    stated: Mapping[str, OwnQuestion], built_in: Mapping[str, Question]
) -> dict[str, Question]:
    """Each comes after those that its `only` names."""
    own = {name: question.as_question(name) for name, question in stated.items()}
    for name, question in own.items():
        _check_name(name, own)
        _check_only(question, {**built_in, **own})
    try:
        TopologicalSorter({name: question.only for name, question in own.items()}).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        raise mistake(circle[0], f"'only' goes in a circle: {' needs '.join(circle)}.") from None
    return {name: own[name] for name in _conditions_first(own, own)}


def mistake(name: str, problem: str) -> PipelineError:
    return PipelineError(f"study.toml: questions.{name}: {problem}")


def _conditions_first(names: Iterable[str], own: Mapping[str, Question]) -> list[str]:
    """Otherwise they stay in the order of study.toml, which the report follows."""
    return [
        ordered
        for name in names
        if name in own
        for ordered in (*_conditions_first(own[name].only, own), name)
    ]


def _check_labels(labels: Mapping[str, str]) -> None:
    if len(labels) < 2:
        raise ValueError(
            f"a question needs a 'target', or at least two 'labels'; it has {len(labels)}"
        )
    for label in labels:
        if not _LABEL.fullmatch(label):
            raise ValueError(
                f"the label {label!r} must be at most 40 letters or digits, with nothing but "
                "spaces, _ or - between them"
            )
        if label.lower() in _READ_AS_BLANK:
            raise ValueError(f"the label '{label}' would be read as an empty cell")
        if twin := _twin(label, labels):
            raise ValueError(f"the labels '{label}' and '{twin}' would be read as the same")


def _check_name(name: str, own: Iterable[str]) -> None:
    if not _NAME.fullmatch(name):
        raise mistake(
            name,
            "a question's name starts with a letter, and has at most 40 of a to z in lower case, "
            "digits and _.",
        )
    if name in (*BUILT_IN, SENTIMENT.name):
        raise mistake(name, f"'{name}' is a built-in question. Choose another name.")
    if _WINDOWS_DEVICE.fullmatch(name):
        raise mistake(name, f"no file may be called '{name}' on Windows. Choose another name.")
    if twin := _twin(name, [*own, *BUILT_IN]):
        raise mistake(name, f"its column could not be told from that of '{twin}'.")


def _check_only(question: Question, questions: Mapping[str, Question]) -> None:
    for name, label in question.only.items():
        if not (other := questions.get(name)):
            problem = f"'{name}', which is no question here. {suggestion(name, questions)}"
        elif label not in other.labels:
            problem = f"'{label}', which is no label of {name}. {suggestion(label, other.labels)}"
        elif other.about == "replies" and question.about == "posts":
            problem = f'{name}, which is about replies. Add about = "replies".'
        else:
            continue
        raise mistake(question.name, f"'only' names {problem}")


def _twin(word: str, words: Iterable[str]) -> str | None:
    """Another that differs from it only in capitals, spaces, _ or -."""

    def letters(text: str) -> str:
        return re.sub("[ _-]", "", text.casefold())

    return next(
        (other for other in words if other != word and letters(other) == letters(word)), None
    )
