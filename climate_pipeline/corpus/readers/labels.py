"""Reads labels, in their usual spellings, for any question."""

import re
from collections.abc import Iterable, Mapping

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
        self.stated = {_plain(spelling): _plain(label) for spelling, label in stated.items()}
        # A column of answers that were made elsewhere trains nothing, whatever its name.
        self.questions = {
            name: question
            for name, question in questions.items()
            if _plain(question.answers) != _plain(name)
        }
        self.words = {name: _words(question) for name, question in self.questions.items()}
        self.found: set[str] = set()
        self.refusals: dict[str, PipelineError] = {}

    def read(self, cells: Mapping[str, str], line: int) -> list[Label]:
        """The labels in a row's cells, which are given by the name of their question."""
        labels = []
        for name, value in cells.items():
            if label := self.label(name, value):
                self.found.add(name)
                # A file's `target` column cannot change what a study's own question is about.
                own_target = None if name in BUILT_IN else self.questions[name].target
                labels.append((name, own_target or None, label))
            elif _plain(value) not in MISSING and name not in self.refusals:
                self.refusals[name] = self._refusal(self.questions[name], value, line)
            if name in self.refusals and (name in self.found or name not in _EVERYDAY_NAMES):
                raise self.refusals[name]
        return labels

    def label(self, name: str, value: str) -> str | None:
        word = _plain(value)
        return self.words[name].get(self.stated.get(word, word))

    def question_of(self, values: Iterable[str], is_pair: bool) -> str:
        """The question that most of the values are labels of."""
        distinct = set(values)

        def fit(name: str) -> tuple[int, bool, bool]:
            question = self.questions[name]
            known = sum(bool(self.label(name, value)) for value in distinct)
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


def _words(question: Question) -> dict[str, str]:
    """Each spelling with the label that it means. A label's own name comes before all others."""
    others = {word: label for label, words in question.spellings.items() for word in words.split()}
    own = {label: label for label in question.labels}
    return {_plain(word): label for word, label in (others | own).items()}


def _plain(value: str) -> str:
    value = value.strip().lower().replace("\u2212", "-")
    return number[1] if (number := _NUMBER.fullmatch(value)) else re.sub("[ _-]+", "_", value)
