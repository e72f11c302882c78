"""The `openai` backend: what to send to an OpenAI-compatible server, and what to do when it fails."""

import json
import re
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

import openai

from palace_gym.errors import InputError
from palace_gym.methods.models import messages
from palace_gym.methods.models.connection import Connection, in_thread
from palace_gym.methods.models.endpoint import Endpoint, read_key
from palace_gym.methods.models.messages import Prompt, Reply, estimate_tokens, valid_json
from palace_gym.methods.models.redaction import without_key
from palace_gym.methods.models.responses import Failure, read_completion, read_failure, read_pause

_LONGEST_TEXT = 100_000
_FAILURES_BEFORE_SKIPPING = 5
_FORBIDDEN_BEFORE_GIVING_UP = 3
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 8.0
_FAILURES = (messages.LATE, messages.RATE_LIMITED, messages.SERVER_ERROR, messages.UNREACHABLE)
_SEEDS = 2**31  # llama.cpp keeps a seed in 32 bits, and takes the greatest for "random"
# Ollama reads only `max_tokens`, OpenAI's reasoning models refuse it, and OpenAI refuses both names at once.
# Some hosted models refuse a seed. So a parameter gives way only when a server turns it down by name.
_SUBSTITUTES = {"max_tokens": "max_completion_tokens", "seed": None}


class Server:
    """What a user can mend, such as the key or the address, is an InputError. All else is a Reply."""

    def __init__(self, endpoint: Endpoint, retries: int, temperature: float | None, seed: int) -> None:
        self.endpoint = endpoint
        self.retries = retries
        self.temperature = temperature
        self._connection = Connection(endpoint)
        self._seed = seed
        self._turned_down = frozenset[str]()
        self._has_answered = False
        self._failures = self._skips = self._forbidden = 0
        self._not_before = 0.0  # as the server asked
        listed = self._greet()
        if not endpoint.model and len(listed) != 1:
            known = f" It has {', '.join(listed[:12])}." if listed else ""
            raise self._error(
                f"needs a model's name. Give --llm-model, PALACE_LLM_MODEL or method.model.{known}"
            )
        self.model = endpoint.model or listed[0]

    def replies(self, prompts: Sequence[Prompt], most_tokens: int) -> list[Reply]:
        """All go at once. A server that keeps failing is asked ever more rarely, so that the run ends."""
        if self._skips:
            self._skips -= 1
            return [Reply(messages.SKIPPED, f"the last {self._failures} calls failed")] * len(prompts)
        calls = []
        for prompt in prompts:
            self._seed += 1  # with one seed for all calls, a bad reply would come back until the run ends
            calls.append(in_thread(partial(self._reply, prompt, most_tokens, self._seed)))
        replies = [call.result() for call in calls]
        self._failures = self._failures + 1 if all(reply.outcome in _FAILURES for reply in replies) else 0
        if self._failures >= _FAILURES_BEFORE_SKIPPING:
            self._skips = 4 ** (self._failures - _FAILURES_BEFORE_SKIPPING + 1)
        return replies

    def _reply(self, prompt: Prompt, most_tokens: int, seed: int) -> Reply:
        began = time.monotonic()
        variable = self.endpoint.key_variable
        reply = self._with_retries(prompt, most_tokens, seed)
        # A key so plain that the prompt holds it is a stand-in, and the reply may need the word.
        text = reply.text if read_key(variable) in prompt.whole else without_key(reply.text, variable)
        return reply._replace(text=text[:_LONGEST_TEXT], seconds=round(time.monotonic() - began, 4))

    def _greet(self) -> list[str]:
        """Try the address and the key before the first step. Returns the models that the server lists."""
        try:
            listing = json.loads(self._connection.list_models(self.endpoint.timeout).text)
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

    def _with_retries(self, prompt: Prompt, most_tokens: int, seed: int) -> Reply:
        """The client's own retries would miss an error under status 200. All tries share the time-out."""
        pause = self._not_before - time.monotonic()
        if pause > self.endpoint.timeout:
            return Reply(messages.RATE_LIMITED, "the server has asked for a longer pause than the time-out")
        time.sleep(max(0.0, pause))
        deadline = time.monotonic() + self.endpoint.timeout
        for tried in range(self.retries + 1):
            began = time.monotonic()
            reply, may_pass = self._try(prompt, most_tokens, seed, deadline)
            resume = self._not_before
            if resume < began:  # the server has named no pause
                resume = time.monotonic() + min(_FIRST_PAUSE * 2**tried, _LONGEST_PAUSE)
            if not may_pass or tried == self.retries or resume >= deadline:
                break
            time.sleep(max(0.0, resume - time.monotonic()))
        return reply

    def _try(self, prompt: Prompt, most_tokens: int, seed: int, deadline: float) -> tuple[Reply, bool]:
        """The reply, and whether it is a failure that may pass."""
        body = self._body(prompt, most_tokens, seed)
        try:
            response = self._connection.complete(body, max(0.0, deadline - time.monotonic()))
        except (openai.APITimeoutError, TimeoutError):
            # The server may finish the reply, and charge for it, after we have stopped listening.
            problem = f"no reply within {self.endpoint.timeout:g} s"
            return Reply(messages.LATE, problem, estimate_tokens(prompt.whole), most_tokens), False
        except openai.APIStatusError as error:
            response = error.response
        except openai.APIError as error:
            return Reply(messages.UNREACHABLE, str(error.__cause__ or error)), True
        if failure := read_failure(response.status_code, response.text, self.endpoint.key_variable):
            if named := _named_parameters(failure) & body.keys():
                self._turned_down |= named
                return self._try(prompt, most_tokens, seed, deadline)
            if (pause := read_pause(response.headers)) is not None:
                self._not_before = time.monotonic() + pause
            return self._failed(failure), _may_pass(failure.status)
        if not self._has_answered and "html" in response.headers.get("content-type", ""):
            raise self._error(
                "answers with a web page. Give the address of its API, which often ends in /v1."
            )
        self._has_answered = True
        return read_completion(response.text, prompt), False

    def _body(self, prompt: Prompt, most_tokens: int, seed: int) -> dict[str, Any]:
        form = json.loads(valid_json(prompt.schema))
        schema = {"name": "reply", "schema": form, "strict": _is_strict(form)}
        body = {
            "model": self.model,
            "messages": prompt.messages,
            "max_tokens": most_tokens,
            "seed": seed % _SEEDS,
            "response_format": {"type": "json_schema", "json_schema": schema},
        }
        if self.temperature is not None:
            body["temperature"] = self.temperature
        for name in self._turned_down:
            value = body.pop(name)
            if substitute := _SUBSTITUTES[name]:
                body[substitute] = value
        return body

    def _failed(self, failure: Failure) -> Reply:
        status, complaint = failure.status, failure.complaint
        if status == 401:
            raise self._key_error()
        if status == 402 or failure.code == "insufficient_quota":
            raise self._error(f"has no credit left for this key ({complaint}). Add some.")
        if status == 403:  # a firewall or a content filter sends it too, for a single request
            self._forbidden += 1
            if self._forbidden >= _FORBIDDEN_BEFORE_GIVING_UP and not self._has_answered:
                raise self._key_error()
            # Its own words may quote a part of the key.
            return Reply(messages.SERVER_ERROR, "HTTP 403: forbidden")
        if not self._has_answered and not _may_pass(status):
            raise self._error(
                f"turns down the first request ({complaint}). Check the model's name, '{self.model}', and "
                "the address, which often ends in /v1. The server must take JSON schemas."
            )
        return Reply(messages.RATE_LIMITED if status == 429 else messages.SERVER_ERROR, complaint)

    def _key_error(self) -> InputError:
        """Without the server's own words, which often quote a part of the key."""
        variable = self.endpoint.key_variable
        if read_key(variable):
            return self._error(f"does not accept the key in {variable}. Check it.")
        return self._error(f"needs a key. Put it in {variable}.")

    def _error(self, problem: str) -> InputError:
        endpoint = self.endpoint
        return InputError(without_key(f"{endpoint.place}: {endpoint.url} {problem}", endpoint.key_variable))


def _may_pass(status: int) -> bool:
    return status in (200, 408, 409, 429) or (status >= 500 and status != 501)


def _named_parameters(failure: Failure) -> set[str]:
    """Those of _SUBSTITUTES that the server has turned down. A new name has to be its own advice."""
    if failure.status not in (400, 422):
        return set()
    words = set(re.findall(r"\w+", failure.words))
    return {name for name, substitute in _SUBSTITUTES.items() if {name, substitute or name} <= words}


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
