"""Labels in their usual spellings."""

import re
from collections.abc import Mapping

from climate_pipeline.errors import PipelineError
from climate_pipeline.schemas import LABELS, Task

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "<na>"}

_SPELLINGS = {
    "believe": "believe believes believer belief favor favour pro support supports supporter for",
    "ambiguous": "ambiguous none neutral neither unclear news",
    "deny": "deny denies denier denial against anti oppose opposes skeptic sceptic",
    "agree": "agree agrees agreement",
    "neutral": "neutral none neither",
    "disagree": "disagree disagrees disagreement",
}
_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0*)?")


class LabelReader:
    def __init__(self, stated: Mapping[str, str]) -> None:
        self.stated = {_plain(spelling): _plain(label) for spelling, label in stated.items()}
        self.labels = {
            task: {word: label for label in labels for word in _SPELLINGS[label].split()}
            for task, labels in LABELS.items()
        }

    def read(self, value: str, task: Task, file: str, line: int) -> str | None:
        word = self._word(value)
        if word in MISSING:
            return None
        if word in self.labels[task]:
            return self.labels[task][word]
        cause = "Numbers differ between corpora, so say" if _NUMBER.fullmatch(word) else "Say"
        raise PipelineError(
            f"{file}, row {line}: '{value[:60]}' is no {task} label ({', '.join(LABELS[task])}). "
            f"{cause} what it means under [files] in study.toml: "
            f'labels = {{ "{value.strip()[:60]}" = "{LABELS[task][0]}" }}. '
            'If the column holds something else, columns = { label = "" } leaves it unread.'
        )

    def only_task(self, value: str) -> Task | None:
        """The task that a label belongs to, unless it could be either, as `neutral` can."""
        tasks = [task for task in LABELS if self._word(value) in self.labels[task]]
        return tasks[0] if len(tasks) == 1 else None

    def _word(self, value: str) -> str:
        return self.stated.get(_plain(value), _plain(value))


def _plain(value: str) -> str:
    value = value.strip().lower().replace("\u2212", "-")
    return number[1] if (number := _NUMBER.fullmatch(value)) else value
