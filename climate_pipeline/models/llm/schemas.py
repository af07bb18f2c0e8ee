"""The schemas of what a language model is sent and what it answers."""

import pyarrow as pa

from climate_pipeline.schemas import INTEGER, NUMBER, column

_uid = column("uid", "The key of the first post or pair with this text.")
_key = column("key", "A hash of the text, which its copies share.")
_drawn_from = column("drawn_from", "The distinct texts that the question applies to.", INTEGER)

LLM_SAMPLE = pa.schema([
    _uid, _key, column("message", "All that is sent of it, beside the prompt."), _drawn_from,
])  # fmt: skip
LLM_ANSWERS = pa.schema([
    _uid, _key, _drawn_from,
    column("request", "A hash of the model, the prompt, the options and the message."),
    column("answer", "What the model wrote. Empty if the server rejected the text."),
    column("label", "The label that it names. Empty if it names none."),
    column("provenance", "That it is model-labelled, and by which model."),
])  # fmt: skip
LLM_SUMMARY = pa.schema([
    column("task", "The question's name."),
    column("model", "The language model."),
    column("prompt", "What it was told before each text."),
    _drawn_from,
    column("sent", "Those that it was asked about.", INTEGER),
    column("no_label", "Those for which its answer was none of the labels.", INTEGER),
    column("student", "The small model that labels the rest, if there is a rest."),
    column("test_rows", "The language model's labels that were held out from it.", INTEGER),
    column("agreement", "The share of those on which both give the same label.", NUMBER),
    column("low", "Lower end of its 95% interval.", NUMBER),
    column("high", "Its upper end.", NUMBER),
    column("macro_f1", "Its macro-F1 against those labels.", NUMBER),
    column("statement", "All this in sentences, for a report."),
])  # fmt: skip
