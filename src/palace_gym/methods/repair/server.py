"""The `openai` backend: any OpenAI-compatible server, through the official client."""

import json
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any

import anyio
import openai

from palace_gym.errors import InputError
from palace_gym.methods.repair import exchange
from palace_gym.methods.repair.endpoint import KEY_VARIABLE, Endpoint, read_key
from palace_gym.methods.repair.exchange import Question, Reply, estimate_tokens

_LONGEST_TEXT = 100_000
_LONGEST_COMPLAINT = 300
_FAILURES_BEFORE_SKIPPING = 5
_FAILURES = (exchange.LATE, exchange.RATE_LIMITED, exchange.SERVER_ERROR, exchange.UNREACHABLE)
_Call = Callable[[openai.AsyncOpenAI], Awaitable[Any]]


class Server:
    """What a user can mend, such as the key or the address, is an InputError. All else is a Reply."""

    def __init__(self, endpoint: Endpoint, retries: int, temperature: float | None) -> None:
        self.endpoint, self.retries, self.temperature = endpoint, retries, temperature
        self._has_answered = False
        self._failures = self._skips = 0
        self._not_before = 0.0  # as a rate limit asked
        listed = self._greet()
        if not endpoint.model and len(listed) != 1:
            known = f" It has {', '.join(listed[:12])}." if listed else ""
            raise self._error(f"needs a model's name. Give --llm-model or PALACE_LLM_MODEL.{known}")
        self.model = endpoint.model or listed[0]

    def reply(self, question: Question, most_tokens: int) -> Reply:
        """A server that keeps failing is asked ever more rarely, so that the run still ends soon."""
        if self._skips:
            self._skips -= 1
            return Reply(exchange.SKIPPED, f"the last {self._failures} calls failed")
        began = time.monotonic()
        reply = self._attempt(question, most_tokens)
        self._failures = self._failures + 1 if reply.outcome in _FAILURES else 0
        if self._failures >= _FAILURES_BEFORE_SKIPPING:
            self._skips = 4 ** (self._failures - _FAILURES_BEFORE_SKIPPING + 1)
        # A key so plain that the question holds it is a stand-in, and the reply may need the word.
        text = reply.text if read_key() in question.whole else _without_key(reply.text)
        return reply._replace(text=text[:_LONGEST_TEXT], seconds=round(time.monotonic() - began, 4))

    def _greet(self) -> list[str]:
        """Try the address and the key before the first step. Returns the models that the server lists."""

        async def list_models(client: openai.AsyncOpenAI) -> Any:
            return await client.with_options(max_retries=0).models.with_raw_response.list()

        try:
            listing = json.loads(self._call(list_models, grace=1.0).text)
            return [str(model["id"]) for model in listing["data"]]
        except openai.AuthenticationError:
            raise self._key_error() from None
        except openai.APIConnectionError as error:
            # One that takes the connection and then says nothing is there, but busy.
            if type(error.__cause__).__name__ != "ReadTimeout":
                cause = error.__cause__ or error
                problem = f"does not answer ({str(cause) or type(cause).__name__})"
                raise self._error(f"{problem}. Check the address, and that the server is running.") from None
        except (openai.APIError, TimeoutError, ValueError, LookupError, TypeError):
            pass  # not every server lists its models
        return []

    def _attempt(self, question: Question, most_tokens: int) -> Reply:
        schema = {"name": "reply", "schema": question.schema, "strict": _is_strict(question.schema)}
        options: dict[str, Any] = {
            "model": self.model,
            "messages": question.messages,
            "max_completion_tokens": most_tokens,
            "response_format": {"type": "json_schema", "json_schema": schema},
        }
        if self.temperature is not None:
            options["temperature"] = self.temperature
        pause = self._not_before - time.monotonic()
        if pause > self.endpoint.timeout:
            return Reply(exchange.RATE_LIMITED, "the server has asked for a longer pause than the time-out")
        time.sleep(max(0.0, pause))
        try:
            response = self._call(lambda client: client.chat.completions.with_raw_response.create(**options))
        except (openai.APITimeoutError, TimeoutError):
            return Reply(exchange.LATE, f"no reply within {self.endpoint.timeout:g} s")
        except openai.APIStatusError as error:
            return self._failure(error)
        except openai.APIError as error:
            return Reply(exchange.UNREACHABLE, str(error.__cause__ or error))
        if not self._has_answered and "html" in response.headers.get("content-type", ""):
            raise self._error(
                "answers with a web page. Give the address of its API, which often ends in /v1."
            )
        self._has_answered = True
        return _read(response.text, question)

    def _failure(self, error: openai.APIStatusError) -> Reply:
        status, body = error.status_code, error.body
        said = str(body.get("message", body) if isinstance(body, dict) else body or "")
        complaint = f"HTTP {status}: {' '.join(_without_key(said).split())[:_LONGEST_COMPLAINT]}"
        if status in (401, 403):
            raise self._key_error() from None
        if status == 402 or error.code == "insufficient_quota":
            raise self._error(f"has no credit left for this key ({complaint}). Add some.") from None
        if status == 429:
            pause = error.response.headers.get("retry-after", "")
            self._not_before = time.monotonic() + (int(pause) if pause.isdecimal() else 0)
            return Reply(exchange.RATE_LIMITED, complaint)
        if not self._has_answered and (status < 500 or status == 501) and status not in (408, 409):
            raise self._error(
                f"turns down the first request ({complaint}). Check the model's name, '{self.model}', and "
                "the address, which often ends in /v1. The server must take JSON schemas."
            ) from None
        return Reply(exchange.SERVER_ERROR, complaint)

    def _call(self, call: _Call, grace: float = 0.0) -> Any:
        """The client retries as its documentation says, and all of that must fit in the time-out.

        Only a task can be cancelled in mid-reply. It gets a thread, as the caller may have an event loop.
        """

        async def within_time() -> Any:
            # Left to itself, the client would send OPENAI_API_KEY and its kin to this address.
            async with openai.AsyncOpenAI(
                base_url=self.endpoint.url,
                api_key=read_key() or "none",
                admin_api_key="",
                default_headers=dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.omit),  # type: ignore[arg-type]
                timeout=self.endpoint.timeout,
                max_retries=self.retries,
            ) as client:
                _ = client.chat.completions, client.models  # imported on first use, which is not on the clock
                with anyio.fail_after(self.endpoint.timeout + grace):
                    return await call(client)

        result: Future[Any] = Future()

        def work() -> None:
            try:
                result.set_result(anyio.run(within_time))
            except BaseException as error:
                result.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        return result.result()

    def _key_error(self) -> InputError:
        """Without the server's own words, which often quote a part of the key."""
        problem = "does not accept the key in" if read_key() else "needs a key. Put it in"
        return self._error(f"{problem} {KEY_VARIABLE}.{' Check it.' if read_key() else ''}")

    def _error(self, problem: str) -> InputError:
        return InputError(_without_key(f"{self.endpoint.place}: {self.endpoint.url} {problem}"))


def _read(body: str, question: Question) -> Reply:
    """The body is read as plain JSON, since the client's types hold only for a well-behaved server."""
    try:
        completion = json.loads(body)
        choice = completion["choices"][0]
        message, ending = choice["message"], choice.get("finish_reason")
        refusal, text = message.get("refusal"), message.get("content")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Reply(exchange.MALFORMED, body, estimate_tokens(question.whole))
    outcome = exchange.CUT_OFF if ending == "length" else exchange.ANSWERED
    if refusal or ending == "content_filter":
        outcome = exchange.REFUSED
    text, usage = str(refusal or text or ""), completion.get("usage")

    def tokens(key: str, counted: str) -> int:
        told = usage.get(key) if isinstance(usage, dict) else None
        return told if isinstance(told, int) and told > 0 else estimate_tokens(counted)

    return Reply(outcome, text, tokens("prompt_tokens", question.whole), tokens("completion_tokens", text))


def _is_strict(schema: Any) -> bool:
    """OpenAI's strict mode takes only objects that require all their keys and allow no others."""
    if not isinstance(schema, dict):
        return not isinstance(schema, list) or all(map(_is_strict, schema))
    is_closed = schema.get("additionalProperties") is False
    if schema.get("type") == "object" and not (
        is_closed and set(schema.get("required", ())) == set(schema.get("properties", ()))
    ):
        return False
    return all(map(_is_strict, schema.values()))


def _without_key(text: str) -> str:
    key = read_key()
    return text.replace(key, "[key]") if key else text
