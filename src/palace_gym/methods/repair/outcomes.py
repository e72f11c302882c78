"""Telling a run that tested a model from one in which the model never had its say."""

from collections import Counter

from palace_gym.methods.repair import exchange
from palace_gym.methods.repair.exchange import Reply

_USABLE = "usable"
_LONGEST_CAUSE = 120
_CAUSES = {
    exchange.ACCEPTED: _USABLE,
    exchange.REJECTED: _USABLE,  # a well-formed but bad answer does say something of the model
    exchange.OFF_SCHEMA: "replies did not fit the schema; the server must take JSON schemas",
    exchange.MALFORMED: "replies were no JSON; the server must take JSON schemas",
    exchange.CUT_OFF: "replies were cut off; raise max_reply_tokens",
    exchange.REFUSED: "the model refused to answer",
    exchange.LATE: "replies came too late; raise --llm-timeout or PALACE_LLM_TIMEOUT",
    exchange.UNREACHABLE: "the connection to the server broke",
    exchange.NOT_RECORDED: "the recorded run holds no reply to these requests",
    exchange.OVER_BUDGET: "the budget allowed no call; raise max_calls or max_tokens",
}


def count_outcome(outcomes: Counter[str], verdict: str, reply: Reply | None) -> None:
    """A request that was not sent because of earlier ones is no cause of its own."""
    if verdict == exchange.SKIPPED or (verdict == exchange.OVER_BUDGET and outcomes):
        return
    complaint = reply.text[:_LONGEST_CAUSE].rstrip(". ") if reply else ""
    outcomes[_CAUSES.get(verdict, complaint)] += 1


def unusable_models(outcomes_by_model: dict[str, Counter[str]]) -> list[str]:
    """A sentence for each model, with the commonest cause. It holds no count, so that seeds share it."""
    return [
        f"the language model '{name}' never gave a usable reply ({outcomes.most_common(1)[0][0]})."
        for name, outcomes in outcomes_by_model.items()
        if outcomes and not outcomes[_USABLE]
    ]
