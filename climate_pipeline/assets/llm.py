"""Assets in which a large language model answers a question for a sample of the posts."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import dagster as dg
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from climate_pipeline.assets.predictions import conditions, judged, rows_to_label
from climate_pipeline.assets.stage import NotApplicable, Stage, Step, stage
from climate_pipeline.assets.training import candidates
from climate_pipeline.errors import PipelineError, suggestion
from climate_pipeline.evaluation.llm_summary import llm_summary_row
from climate_pipeline.models.answers import commonest
from climate_pipeline.models.llm import sample as sampling
from climate_pipeline.models.llm.chat import Chat, Server
from climate_pipeline.models.llm.prompt import labels_in, prompt_for, token_estimate
from climate_pipeline.models.llm.schemas import LLM_ANSWERS, LLM_SAMPLE, LLM_SUMMARY
from climate_pipeline.models.llm.teaching import student_examples
from climate_pipeline.models.schemas import examples_schema
from climate_pipeline.questions import Question
from climate_pipeline.runtime.parquet import Rows, shards
from climate_pipeline.runtime.progress import log
from climate_pipeline.schemas import OWN_CORPUS
from climate_pipeline.settings import Settings

_GROUP = "llm"
_TRIAL = 30
"""If none of this many first answers is a label, the rest are not paid for."""


class LlmResource(dg.ConfigurableResource):
    """The server under [llm]. Its key stays in the environment, and is no field here."""

    address: str
    parallel: int
    retries: int


def _sample(question: Question) -> Stage:
    @stage(
        _GROUP,
        LLM_SAMPLE,
        name=f"{question.name}_llm_sample",
        version="1",
        reads=_reads(question) | {"table": question.table, "max_posts": "llm.max_posts"},
        gathers=conditions(question),
    )
    def build(
        step: Step,
        question: Question,
        table: Path,
        posts: Path,
        max_posts: int,
        languages: list[str],
        query_hashtags: list[str],
        seed: int,
        **gathered: Path,
    ) -> Rows:
        """One row per text that the language model is to read, exactly as it will be sent."""
        table = rows_to_label(step, question, table, gathered)
        parts = shards(table, pq.read_schema(table).names)
        earlier = _earlier(step, LLM_SAMPLE).set_index("key")["message"]
        sample = sampling.draw(
            (part.assign(target=question.target) for part in parts),
            question,
            max_posts,
            earlier.index,
            languages=languages,
            hashtags=query_hashtags,
            seed=seed,
        )
        if sample.empty:
            raise NotApplicable(f"{question.name} applies to none of the study's own posts")
        # New posts can show a word to be a user name. A text that is answered is not sent again.
        masked = sampling.messages(sample["texts"], question, posts, step.study.secret())
        sample["message"] = [earlier.get(*pair) for pair in zip(sample["key"], masked, strict=True)]
        step.notes.append(
            f"The language model is to read {_size(question, sample['message'])}, of "
            f"{sample['drawn_from'][0]:,} distinct texts. What it has answered is not sent again."
        )
        return sample

    return build


def _answers(question: Question, server: LlmResource) -> Stage:
    name = f"{question.name}_llm"
    reads = {"sample": f"{name}_sample", "model": "llm.model", "options": "llm.options"}

    @stage(
        _GROUP,
        LLM_ANSWERS,
        name=name,
        version="1",
        reads=_reads(question) | reads,
        resources={"llm": server},
    )
    def build(
        step: Step,
        llm: LlmResource,
        question: Question,
        sample: Path,
        model: str,
        options: dict[str, Any],
    ) -> Rows:
        """One row per text that the language model read, with its answer. Model-labelled."""
        rows = pd.read_parquet(sample)
        if rows.empty:
            raise NotApplicable("there is nothing to send")
        server, cache = Server(llm.address, llm.parallel, llm.retries), step.study.cache
        chat = Chat(server, model, prompt_for(question), options, cache / "llm-answers.sqlite")
        # The last output outlives a cache that was deleted.
        earlier = _earlier(step, LLM_ANSWERS).dropna(subset="answer")
        chat.remember(dict(zip(earlier["request"], earlier["answer"], strict=True)))
        messages = rows["message"].tolist()
        if new := list(set(messages) - chat.remembered(messages).keys()):
            log.info(f"Sending {_size(question, new)} to {model} at {llm.address}")
        if len(messages) > _TRIAL:
            _require_a_label(chat.answers(messages[:_TRIAL]), question, model)
        answers = chat.answers(messages)
        labels = labels_in(answers, question)
        step.notes.append(f"Model-labelled by {model}. {len(new):,} texts were sent in this run.")
        if others := _no_labels(answers, labels):
            step.notes.append(f"{others.total():,} answers are no label: {commonest(others)}.")
        return rows.assign(
            request=list(map(chat.request_key, messages)),
            answer=answers,
            label=labels,
            provenance=f"model-labelled by {model}",
        )

    return build


def _examples(question: Question) -> Stage:
    name = question.name
    reads = {"answers": f"{name}_llm", "own": f"{name}_examples", "table": question.table}

    @stage(
        _GROUP,
        examples_schema(question),
        name=f"{name}_llm_examples",
        version="1",
        reads=_reads(question) | reads,
    )
    def build(
        step: Step, question: Question, answers: Path, own: Path, table: Path, seed: int
    ) -> Rows:
        """One row per text that a student learns from: your labels, then the language model's."""
        given, coded = pd.read_parquet(answers), pd.read_parquet(own)
        return student_examples(given, coded, question, table, step.checkpoints, seed)

    return build


def _summary(questions: list[Question], settings: Settings) -> Stage:
    models = {question.name: candidates(question, settings) for question in questions}
    tables = [f"{name}_llm{ending}" for name in models for ending in ("", "_examples")]

    @stage(
        "results",
        LLM_SUMMARY,
        version="1",
        reads={"model": "llm.model"},
        gathers=[*tables, *(model for names in models.values() for model in names)],
    )
    def llm_summary(
        step: Step, asked: dict[str, Question], model: str, seed: int, **gathered: Path
    ) -> Rows:
        """One row per question that the language model answers, with its student's agreement."""
        rows = []
        for name in models:
            if len(answers := pd.read_parquet(gathered[f"{name}_llm"])):
                scored = judged(
                    asked[name], gathered[f"{name}_llm_examples"], models[name], gathered
                )
                scored = scored[scored["corpus"] == OWN_CORPUS]
                rows.append(llm_summary_row(asked[name], model, answers, scored, seed))
        step.notes += [row["statement"] for row in rows]
        return pa.Table.from_pylist(rows, LLM_SUMMARY).to_batches()

    return llm_summary


def _reads(question: Question) -> dict[str, str]:
    return {"question": f"asked.{question.name}"}


def _earlier(step: Step, schema: pa.Schema) -> pd.DataFrame:
    """The stage's last output, if that is there and whole."""
    with suppress(OSError, pa.ArrowInvalid):
        return pd.read_parquet(step.previous, columns=schema.names)
    return schema.empty_table().to_pandas()


def _size(question: Question, messages: Sequence[str]) -> str:
    tokens = token_estimate(prompt_for(question), messages)
    return f"{len(messages):,} {question.table} (about {tokens:,} tokens)"


def _no_labels(answers: Sequence[str | None], labels: Sequence[str | None]) -> Counter[str]:
    unread = (answer for answer, label in zip(answers, labels, strict=True) if not label)
    return Counter("(rejected)" if answer is None else answer.strip()[:40] for answer in unread)


def _require_a_label(answers: Sequence[str | None], question: Question, model: str) -> None:
    if not any(labels := labels_in(answers, question)):
        raise PipelineError(
            f"None of the first {len(answers)} answers of {model} is a label of {question.name}, "
            f"so no more posts were sent. It wrote {commonest(_no_labels(answers, labels))}. "
            "Try a larger model. One that reasons first needs "
            "options = { temperature = 0, max_tokens = 2000 } under [llm]."
        )


def _questions(settings: Settings) -> list[Question]:
    asked, llm = settings.asked, settings.llm
    for name in llm.questions:
        if name not in asked:
            problem = f"there is no question '{name}'. {suggestion(name, asked)}"
            raise PipelineError(f"study.toml: llm.questions: {problem}")
        if asked[name].answers:
            raise PipelineError(f"study.toml: llm.questions: {name} has a column of 'answers'.")
    if not (questions := list(filter(llm.answers, asked.values()))):
        raise PipelineError(
            "study.toml: [llm] has no question to answer. Add a codebook, or name a question: "
            'questions = ["stance"].'
        )
    return questions


def stages(settings: Settings) -> list[Stage]:
    if not (llm := settings.llm).is_on:
        return []
    server = LlmResource(address=llm.address, parallel=llm.parallel, retries=llm.retries)
    questions = _questions(settings)
    own = ((_sample(one), _answers(one, server), _examples(one)) for one in questions)
    return [*(part for parts in own for part in parts), _summary(questions, settings)]
