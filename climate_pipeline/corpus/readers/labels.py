"""Reads labels, in their usual spellings, for any question."""

import re
from collections.abc import Callable, Container, Iterable, Mapping
from itertools import islice

from climate_pipeline.corpus.readers.names import plain
from climate_pipeline.corpus.readers.post import Label
from climate_pipeline.errors import PipelineError
from climate_pipeline.questions import BUILT_IN, Question

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "<na>"}
ANY_QUESTION = "label"
"""A column of this name belongs to the question that its values suggest."""

# Columns with these names often hold something else, such as a search term.
_EVERYDAY_NAMES = {"topic", "claim"}
_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0*)?")


class LabelReader:
    """Reads the labels of one file."""

    def __init__(
        self, file: str, stated: Mapping[str, str], questions: Mapping[str, Question]
    ) -> None:
        self.file = file
        self.stated = {_plain(spelling): label for spelling, label in stated.items()}
        self.questions = questions
        self.answers = {plain(one.answers) for one in questions.values() if one.answers}
        self.words = {name: _words(question) for name, question in self.questions.items()}
        self.found: set[str] = set()
        self.refusals: dict[str, PipelineError] = {}

    def may_hold_labels(self, heading: str) -> bool:
        """A column of answers that were made elsewhere trains nothing, whatever its name."""
        return plain(heading) not in self.answers

    def is_field(self, field: str) -> bool:
        return field == ANY_QUESTION or field in self.questions

    def fields(
        self, present: Container[str], values: Callable[[str], Iterable[str]], is_pair: bool
    ) -> dict[str, str]:
        """For each question, which of the fields that are present holds its labels."""
        named = {name: name for name in self.questions if name in present}
        if ANY_QUESTION not in present:
            return named
        given = set(islice((v for v in values(ANY_QUESTION) if _plain(v) not in MISSING), 1000))
        suggested = self._question_of(given, is_pair)
        # Beside a column of a question's own name, it may well hold something else.
        if named.keys() - _EVERYDAY_NAMES and not all(self.label(suggested, v) for v in given):
            return named
        return {suggested: ANY_QUESTION} | named

    def are_meant(self, name: str, field: str, values: Iterable[str]) -> bool:
        """Whether a field holds labels, or something else under a name that is common."""
        if field not in {*_EVERYDAY_NAMES, ANY_QUESTION}:
            return True
        given = [value for value in values if _plain(value) not in MISSING]
        return not given or any(
            self.label(name, value) or (field == ANY_QUESTION and _NUMBER.fullmatch(value))
            for value in given
        )

    def read(self, cells: Mapping[str, str], line: int) -> list[Label]:
        """The labels in a row's cells, which are given by the name of their question."""
        labels = []
        for name, value in cells.items():
            if label := self.label(name, value):
                self.found.add(name)
                labels.append((name, _own_target(self.questions[name]), label))
            elif _plain(value) not in MISSING and name not in self.refusals:
                self.refusals[name] = self._refusal(self.questions[name], value, line)
            if name in self.refusals and (name in self.found or name not in _EVERYDAY_NAMES):
                raise self.refusals[name]
        return labels

    def label(self, name: str, value: str) -> str | None:
        return self.words[name].get(_plain(self.meaning(value)))

    def meaning(self, value: str) -> str:
        """The value, or the word that the file's settings put in its place."""
        return self.stated.get(_plain(value), value)

    def _question_of(self, values: set[str], is_pair: bool) -> str:
        """The question that most of the values are labels of."""

        def fit(name: str) -> tuple[int, bool, bool]:
            question = self.questions[name]
            known = sum(bool(self.label(name, value)) for value in values)
            return known, (question.about == "replies") == is_pair, bool(question.target)

        return max(self.questions, key=fit)

    def _refusal(self, question: Question, value: str, line: int) -> PipelineError:
        is_number = _NUMBER.fullmatch(value.strip())
        return PipelineError(
            f"{self.file}, row {line}: '{value[:60]}' is no {question.name} label "
            f"({', '.join(question.labels)}). "
            f"{'Numbers differ between corpora, so say' if is_number else 'Say'} what it means "
            f'under [files] in study.toml: labels = {{ "{value.strip()[:60]}" = '
            f'"{question.labels[0]}" }}. If the column holds something else, '
            f'columns = {{ {question.name} = "", label = "" }} leaves it unread.'
        )


def what_is_read(questions: Mapping[str, Question]) -> list[object]:
    """All that a reader takes from questions. Rewording one does not have the files read again."""
    return [
        (name, _words(question), question.about, question.answers, _own_target(question))
        for name, question in questions.items()
    ]


def _own_target(question: Question) -> str | None:
    """A file's `target` column cannot change what a study's own question is about."""
    return None if question.name in BUILT_IN else question.target or None


def _words(question: Question) -> dict[str, str]:
    """Each spelling with the label that it means. A label's own name comes before all others."""
    others = {word: label for label, words in question.spellings.items() for word in words.split()}
    own = {label: label for label in question.labels}
    return {_plain(word): label for word, label in (others | own).items()}


def _plain(value: str) -> str:
    value = value.strip().lower().replace("\u2212", "-")
    return number[1] if (number := _NUMBER.fullmatch(value)) else re.sub("[ _-]+", "_", value)
