"""The findings in plain words. Only what is shown to be as good shares a lead."""

from collections import Counter
from collections.abc import Sequence

from palace_gym.study.analysis.comparison import (
    AHEAD,
    AS_GOOD,
    BEHIND,
    NOT_RANKED,
    UNDECIDED,
    Contest,
    Standing,
)
from palace_gym.study.analysis.findings import Findings
from palace_gym.study.analysis.statistics import FEWEST_PAIRS, Estimate
from palace_gym.study.planning.measures import Measure
from palace_gym.study.planning.plan import Condition, short_fault
from palace_gym.study.planning.spec import NO_FAULT

_ANSWERS = (AHEAD, BEHIND, AS_GOOD, UNDECIDED)
_MOST_NAMED = 4


def listing(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} others"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def fault_words(fault: str) -> str:
    return "no fault" if fault == NO_FAULT else short_fault(fault)


def condition_words(condition: Condition) -> str:
    return f"{condition.floor}, {counted(condition.agents, 'agent')}, {fault_words(condition.fault)}"


def interval_words(measure: Measure, estimate: Estimate | None) -> str:
    if estimate is None or estimate.low is None:
        return "–"
    return f"{measure.show(estimate.low)} to {measure.show(estimate.high)}"


def headline(findings: Findings) -> str:
    """The whole study in a few sentences."""
    contests = [contest for contest in findings.contests if contest.reference]
    compared = [contest for contest in contests if contest.judged(*_ANSWERS)]
    if not contests:
        return " ".join(["No verdict.", *_left_out(findings.contests[0])])
    if not compared:
        only = "was run" if len(findings.labels) == 1 else "is ranked"
        sentences = [f"Only one method {only}, so there is nothing to compare."]
    elif len(findings.contests) == 1:
        return contest_verdict(compared[0])
    else:
        sentences = [
            *_saturation(compared),
            *_leaders(compared, findings.question.baseline),
            *_tally(compared),
        ]
    if left_out := Counter(label for one in findings.contests for label in one.labelled(NOT_RANKED)):
        sentences.append(f"Not ranked: {_with_counts(left_out, len(findings.contests))}.")
    return " ".join(sentences)


def contest_verdict(contest: Contest) -> str:
    measure, reference = contest.measure, contest.reference
    if not reference or not reference.mean:
        return " ".join(_left_out(contest))
    value = f"{measure.show(reference.mean.value)} {measure.unit}".strip()
    sentences = _saturation([contest])
    if reference is contest.standings[0] and contest.judged(*_ANSWERS):
        sentences.append(f"{reference.label} has the best observed {measure.words}, {value}.")
    else:
        sentences.append(f"The {measure.words} of {reference.label} is {value}.")
    for verdict in _ANSWERS:
        if standings := contest.judged(verdict):
            named = listing([f"{one.label} ({gap_words(one, contest)})" for one in standings])
            sentences.append(f"{verdict.capitalize()}: {named}.")
    sentences += _advice([contest])
    if empty := reference.tried - len(reference.sample):
        lack = "had no such job" if measure.key.startswith(("on_time", "service")) else "gave no value"
        sentences.append(f"{empty:,} of {counted(reference.tried, contest.group.noun)} {lack}.")
    return " ".join([*sentences, *_left_out(contest)])


def gap_words(standing: Standing, contest: Contest) -> str:
    if not standing.gap:
        return ""
    gap = _relative(standing.gap.difference.value, standing.gap.base, contest.measure)
    return f"{gap} against {standing.gap.against}" if standing is contest.reference else gap


def gap_interval_words(standing: Standing, contest: Contest) -> str:
    """The interval that the verdict rests on, in the gap's unit."""
    if not standing.gap:
        return ""
    _, low, high = standing.gap.difference
    if low is None or high is None:
        return "–"
    return " to ".join(_relative(end, standing.gap.base, contest.measure) for end in (low, high))


def settling_words(standing: Standing) -> str:
    if standing.gap and standing.gap.pairs_to_settle:
        return f"about {counted(standing.gap.pairs_to_settle, standing.group.noun)} would settle it"
    return ""


def _relative(difference: float, base: float, measure: Measure) -> str:
    """In percent of the other's mean, where that means something."""
    if measure.is_share or base <= 0:
        return measure.show_difference(difference)
    return f"{difference / base:+.1%}".replace("-", "−")


def _saturation(contests: Sequence[Contest]) -> list[str]:
    saturated = [contest for contest in contests if contest.is_saturated]
    if not saturated:
        return []
    where = "Every" if len(contests) == 1 else f"In {_some_of(len(saturated), contests)}, every"
    is_switched = saturated[0].measure.key == "service_time_mean"
    return [
        f"{where} method finishes nearly all the jobs, so throughput is their arrival rate and "
        + (
            "the ranking is by service time."
            if is_switched
            else "ranks nothing: try --metric service_time_mean."
        )
    ]


def _leaders(contests: Sequence[Contest], baseline: str | None) -> list[str]:
    measures = list(dict.fromkeys(contest.measure.words for contest in contests))
    on = (" or " if any(contest.is_saturated for contest in contests) else " and ").join(measures)
    if baseline:
        return [f"Against {baseline} on {on}, over {counted(len(contests), _noun(contests))}."]
    best = Counter(contest.standings[0].label for contest in contests)
    if len(contests) == 1:
        return [f"Best observed {on}: {listing(list(best))}."]
    total = counted(len(contests), _noun(contests))
    sentences = [f"Best observed {on}, of {total}: {_with_counts(best, len(contests))}."]
    # A claim about everywhere must hold in each condition.
    leading = [{contest.standings[0].label, *contest.labelled(AS_GOOD)} for contest in contests]
    if len(shared := sorted(set.intersection(*leading))) > 1:
        sentences.append(f"{listing(shared)} share the lead everywhere.")
    return sentences


def _tally(contests: Sequence[Contest]) -> list[str]:
    sentences = []
    for verdict in _ANSWERS:
        if counts := Counter(label for contest in contests for label in contest.labelled(verdict)):
            sentences.append(f"{verdict.capitalize()}: {_with_counts(counts, len(contests))}.")
    return [*sentences, *_advice(contests)]


def _advice(contests: Sequence[Contest]) -> list[str]:
    undecided = [one for contest in contests for one in contest.judged(UNDECIDED)]
    if not undecided:
        return []
    noun = undecided[0].group.noun
    needs = sorted(one.gap.pairs_to_settle for one in undecided if one.gap and one.gap.pairs_to_settle)
    if not needs:
        is_few = all(len(one.sample) < FEWEST_PAIRS for one in undecided)
        return [f"Too few {noun}s for a verdict."] if is_few else []
    if len(undecided) == 1:
        return [f"About {needs[0]:,} {noun}s would settle it."]
    if needs[0] == needs[-1]:
        return [f"About {needs[0]:,} {noun}s would settle them."]
    return [f"About {needs[0]:,} to {needs[-1]:,} {noun}s would settle them."]


def _left_out(contest: Contest) -> list[str]:
    reasons: dict[str | None, list[str]] = {}
    for standing in contest.judged(NOT_RANKED):
        reasons.setdefault(standing.why_not_ranked, []).append(standing.label)
    return [
        f"{listing(labels)} {'is' if len(labels) == 1 else 'are'} not ranked: {why}"
        for why, labels in reasons.items()
    ]


def _with_counts(counts: Counter[str], total: int) -> str:
    if total == 1:
        return listing(list(counts))
    everywhere = "both" if total == 2 else "all"
    return listing([f"{label} in {everywhere if n == total else n}" for label, n in counts.most_common()])


def _some_of(count: int, contests: Sequence[Contest]) -> str:
    noun = _noun(contests)
    return f"each {noun}" if count == len(contests) else f"{count:,} of {counted(len(contests), noun)}"


def _noun(contests: Sequence[Contest]) -> str:
    """A condition of one-shot problems has two rankings."""
    return "condition" if len({id(contest.group) for contest in contests}) == len(contests) else "ranking"
