"""Asks a server with OpenAI's chat API, and never twice for the same thing."""

import os
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from climate_pipeline.errors import PipelineError, needing_extra
from climate_pipeline.runtime.cache import Store
from climate_pipeline.runtime.files import value_digest
from climate_pipeline.runtime.progress import Progress
from climate_pipeline.settings.llm import KEY_VARIABLE

_USUAL_OPTIONS = {"temperature": 0, "max_tokens": 20}
# The library adds others from OPENAI_ variables, which are meant for another server.
_SENT_HEADERS = (
    "accept",
    "accept-encoding",
    "content-length",
    "content-type",
    "host",
    "user-agent",
)
# What a server answers to one post that it will not read, for its content or its length.
_REJECTIONS = (400, 403, 413, 422)
_KEPT = "The answers so far are kept, so the next run goes on from here."
# A server may reject a post for its content or length. More than this is a fault of the requests.
_MOST_REJECTED = 0.1
_SECONDS_PER_ANSWER = 300


@dataclass(frozen=True)
class Server:
    address: str
    parallel: int
    retries: int


@dataclass
class Chat:
    server: Server
    model: str
    prompt: str
    options: Mapping[str, Any]
    cache: Path
    _saving: threading.Lock = field(default_factory=threading.Lock)

    def request_key(self, message: str) -> str:
        """Of all that decides the answer. The address does not, so a server may move."""
        return value_digest([self.model, self.prompt, dict(self.options), message])

    def remember(self, answers: Mapping[str, str]) -> None:
        """`answers` are by their requests' keys."""
        encoded = {key.encode(): text.encode(errors="replace") for key, text in answers.items()}
        with self._saving:
            Store().put(self.cache, encoded)

    def remembered(self, messages: Sequence[str]) -> dict[str, str]:
        keys = {self.request_key(message).encode(): message for message in messages}
        found = Store().get(self.cache, list(keys))
        return {keys[key]: answer.decode() for key, answer in found.items()}

    def answers(self, messages: Sequence[str]) -> list[str | None]:
        """One for each message, or None where the server rejected it."""
        known = self.remembered(messages)
        if new := [message for message in dict.fromkeys(messages) if message not in known]:
            rejections = self._ask(new, allowed=2 + int(_MOST_REJECTED * len(messages)))
            if not (known := self.remembered(messages)):
                raise self._failure("rejected every request", rejections[0])
        return list(map(known.get, messages))

    def _ask(self, messages: Sequence[str], allowed: int) -> list[str]:
        """Saves each answer as it arrives, and gives the server's reason for each rejection."""
        progress, rejections = Progress(f"Asking {self.model}", len(messages)), list[str]()
        has_failed = threading.Event()

        def ask(message: str) -> str | None:
            try:
                return None if has_failed.is_set() else self._request(client, message)
            except Exception:
                has_failed.set()
                raise

        with self._client() as client, ThreadPoolExecutor(self.server.parallel) as pool:
            try:
                for request in as_completed([pool.submit(ask, message) for message in messages]):
                    progress.advance(1)
                    if (reason := request.result()) is not None:
                        rejections.append(reason)
                    if len(rejections) > allowed:
                        raise self._failure(f"rejected {len(rejections):,} requests", rejections[0])
            finally:
                pool.shutdown(cancel_futures=True)
        return rejections

    def _client(self) -> Any:
        with needing_extra("llm"):
            import openai

        key = _key()
        if not (key.isascii() and key.isprintable()):
            raise PipelineError(f"{KEY_VARIABLE} holds characters that no key has.")

        def keep_own_headers(request: Any) -> None:
            for name in set(request.headers) - set(_SENT_HEADERS):
                del request.headers[name]
            request.headers["authorization"] = f"Bearer {key or 'none'}"

        return openai.OpenAI(
            base_url=self.server.address,
            api_key="none",
            max_retries=self.server.retries,
            timeout=openai.Timeout(_SECONDS_PER_ANSWER, connect=10),
            # A redirect or a proxy would take the posts to a host that the study does not name.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=False, event_hooks={"request": [keep_own_headers]}
            ),
        )

    def _request(self, client: Any, message: str) -> str | None:
        """Saves the answer, or gives the reason why the server rejected this message."""
        import openai

        roles = {"system": self.prompt, "user": message}
        try:
            completion = client.chat.completions.create(
                model=self.model,
                messages=[{"role": role, "content": text} for role, text in roles.items()],
                extra_body=dict(self.options) or _USUAL_OPTIONS,
            )
            # A content filter may leave a choice without a message.
            said = completion.choices[0].message
            answer = str(said and said.content or "")
        except openai.APIStatusError as error:
            if error.status_code in _REJECTIONS:
                return error.response.text
            raise self._failure(_meaning(error.status_code), error.response.text) from None
        except openai.APIConnectionError:
            raise self._failure("does not answer. Check that it is running") from None
        except openai.APIError, AttributeError, LookupError, TypeError, ValueError:
            raise self._failure(
                "does not speak OpenAI's chat API. Most addresses end in /v1"
            ) from None
        self.remember({self.request_key(message): answer})
        return None

    def _failure(self, what: str, said: str = "") -> PipelineError:
        # Some servers repeat the key in their complaint.
        said = " ".join((said.replace(_key(), "[key]") if _key() else said).split())[:300]
        quoted = f" It said: {said}." if said else ""
        return PipelineError(f"The LLM server at {self.server.address} {what}.{quoted} {_KEPT}")


def _key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip()


def _meaning(status: int) -> str:
    match status:
        case 401:
            return f"refused access. Put a valid key into the environment variable {KEY_VARIABLE}"
        case 404:
            return "does not know this model or path. Check 'model' and 'address' under [llm]"
        case 402 | 429:
            return "has reached a rate limit or a quota. Wait, or lower 'parallel' under [llm]"
        case _ if status < 400:
            return "redirects to another address, which is not followed. Name that one under [llm]"
    return "failed"
