"""Reading what a server sent. It is read as plain JSON, as the client's types fit only a well-behaved one."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any, NamedTuple

from palace_gym.methods.models import messages
from palace_gym.methods.models.messages import Prompt, Reply, estimate_tokens
from palace_gym.methods.models.redaction import without_key

_LONGEST_COMPLAINT = 300
_FENCE = "```"
_OPENING_FENCE = re.compile(_FENCE + r"\w*\s*(?=[{\[])")


class Failure(NamedTuple):
    status: int
    code: Any  # such as "insufficient_quota"
    words: str

    @property
    def complaint(self) -> str:
        return f"HTTP {self.status}: {self.words[:_LONGEST_COMPLAINT]}".removesuffix(": ")


def read_failure(status: int, body: str, key_variable: str) -> Failure | None:
    """A gateway that has already sent status 200 puts the true one into the body, or into its choice."""
    error: Any = None
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        parsed = json.loads(body)
        error = parsed.get("error")
        if not error and (choice := parsed["choices"][0]).get("finish_reason") == "error":
            error = choice.get("error") or "the reply ended in an error"
    if status < 300 and not error:
        return None
    fields = error if isinstance(error, dict) else {}
    code = fields.get("code")
    if status < 300:
        status = int(str(code)) if re.fullmatch(r"[45]\d\d", str(code)) else status
    said = str(fields.get("message") or error or body)
    return Failure(status, code, " ".join(without_key(said, key_variable).split()))


def read_pause(headers: Mapping[str, str]) -> float | None:
    """The seconds that the server asks for. A date is taken by the server's clock, which may not be ours."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    until = _moment(headers.get("retry-after", ""))
    return None if until is None else until - (_moment(headers.get("date", "")) or time.time())


def read_completion(body: str, prompt: Prompt) -> Reply:
    try:
        completion = json.loads(body)
        choice = completion["choices"][0]
        message, ending = choice["message"], choice.get("finish_reason")
        refusal, text = message.get("refusal"), message.get("content")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Reply(messages.MALFORMED, body, estimate_tokens(prompt.whole))
    outcome = messages.CUT_OFF if ending == "length" else messages.ANSWERED
    if refusal or ending == "content_filter":
        outcome = messages.REFUSED
    text = str(refusal or text or "")
    usage = completion.get("usage")

    def tokens(key: str, counted: str) -> int:
        told = usage.get(key) if isinstance(usage, dict) else None
        return told if isinstance(told, int) and told > 0 else estimate_tokens(counted)

    answer = _unfenced(text) if outcome == messages.ANSWERED else text
    return Reply(outcome, answer, tokens("prompt_tokens", prompt.whole), tokens("completion_tokens", text))


def _unfenced(text: str) -> str:
    """The JSON in the last code fence. This comes before the log, so a replay judges what the run judged."""
    inside = text.rpartition(_FENCE)[0]
    starts = [opening.end() for opening in _OPENING_FENCE.finditer(inside)]
    return inside[starts[-1] :] if starts and not text.lstrip().startswith("{") else text


def _moment(date: str) -> float | None:
    parts = parsedate_tz(date)
    try:
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None
