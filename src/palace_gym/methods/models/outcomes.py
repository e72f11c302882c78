"""Telling a run that tested a model from one in which the model never had its say."""

from collections import Counter

from palace_gym.methods.models import messages
from palace_gym.methods.models.messages import Reply

_USABLE = "usable"
_SKIPPED = "skipped"
_OVER_BUDGET = "the budget allowed no more calls; raise max_calls or max_tokens"
_NOT_SENT = (_SKIPPED, _OVER_BUDGET)
_LONGEST_CAUSE = 120
_TOLERATED = 0.1  # the share of requests that may go unanswered without a warning
_CAUSES = {
    messages.ACCEPTED: _USABLE,
    messages.REJECTED: _USABLE,  # a well-formed but bad answer does say something of the model
    messages.OFF_SCHEMA: "replies did not fit the schema; the server must take JSON schemas",
    messages.MALFORMED: "replies were no JSON; the server must take JSON schemas",
    messages.CUT_OFF: "replies were cut off; raise max_reply_tokens",
    messages.REFUSED: "the model refused to answer",
    messages.LATE: "replies came too late; raise --llm-timeout or PALACE_LLM_TIMEOUT",
    messages.UNREACHABLE: "the connection to the server broke",
    messages.NOT_RECORDED: "the recorded run holds no reply to these requests",
    messages.OVER_BUDGET: _OVER_BUDGET,
    messages.SKIPPED: _SKIPPED,
}


def count_outcome(outcomes: Counter[str], verdict: str, reply: Reply | None) -> None:
    """A verdict with no cause listed is told in the words of the server."""
    complaint = reply.text[:_LONGEST_CAUSE].rstrip(". ") if reply else ""
    outcomes[_CAUSES.get(verdict, complaint)] += 1


def unusable_models(outcomes_by_model: dict[str, Counter[str]]) -> list[str]:
    """A sentence for each model, with the commonest cause. It holds no count, so that seeds share it."""
    return [
        f"the language model '{name}' never gave a usable reply ({_cause(outcomes, _NOT_SENT)})."
        for name, outcomes in outcomes_by_model.items()
        if outcomes and not outcomes[_USABLE]
    ]


def failing_models(outcomes_by_model: dict[str, Counter[str]]) -> list[str]:
    """A warning for each model that did answer, but often not."""
    return [
        f"the language model '{name}' gave a usable reply to only {outcomes[_USABLE]:,} of "
        f"{outcomes.total():,} requests ({_cause(outcomes, (_USABLE, _SKIPPED))})."
        for name, outcomes in outcomes_by_model.items()
        if 0 < outcomes[_USABLE] < (1 - _TOLERATED) * outcomes.total()
    ]


def _cause(outcomes: Counter[str], last_resorts: tuple[str, ...]) -> str:
    return max(outcomes, key=lambda cause: (cause not in last_resorts, outcomes[cause]))
