"""Settings for the large language model that may answer questions."""

from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import model_validator

from climate_pipeline.questions import Question
from climate_pipeline.settings.section import Section, setting

KEY_VARIABLE = "CLIMATE_PIPELINE_LLM_KEY"


class Llm(Section):
    """A server with OpenAI's chat API. It needs the extra `llm`."""

    address: str = setting("", "Such as http://127.0.0.1:11434/v1. Empty sends nothing out.")
    model: str = setting("", "The model's name on that server. Empty sends nothing out.")
    questions: list[str] = setting(
        [], "The questions that it answers. Empty means each codebook that has no `answers`."
    )
    max_posts: int = setting(2000, "Most distinct texts that are sent for one question.", ge=1)
    parallel: int = setting(4, "Requests that run side by side.", ge=1, le=256)
    retries: int = setting(6, "Further tries after a rate limit or a server's failure.", ge=0)
    options: dict[str, Any] = setting(
        {}, "Fields of each request, in place of temperature = 0 and max_tokens = 20."
    )

    @property
    def is_on(self) -> bool:
        return bool(self.address and self.model)

    def answers(self, question: Question) -> bool:
        is_meant = question.name in self.questions if self.questions else not question.shipped_as
        return self.is_on and is_meant and not question.answers

    @model_validator(mode="after")
    def refuse_mistakes(self) -> Self:
        url = urlsplit(self.address)
        if url.username or url.password or url.query:
            raise ValueError(
                f"'address' is stored with the results, so it may hold no key, password or '?'. "
                f"Put a key into the environment variable {KEY_VARIABLE}"
            )
        if self.address and not (
            url.scheme in ("http", "https") and url.hostname and url.port != 0
        ):
            raise ValueError("'address' must look like http://127.0.0.1:11434/v1")
        if fixed := self.options.keys() & {"model", "messages", "stream"}:
            raise ValueError(f"'options' cannot set '{min(fixed)}'")
        return self
