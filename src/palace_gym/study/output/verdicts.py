"""The findings in plain words. Only what is shown to be as good shares a lead."""

from collections import Counter
from collections.abc import Sequence

from palace_gym.counting import counted
from palace_gym.study.analysis.comparison import (
    AHEAD,
    AS_GOOD,
    BEHIND,
    NOT_RANKED,
    UNDECIDED,
    Ranking,
    Standing,
)
from palace_gym.study.analysis.findings import Findings
from palace_gym.study.analysis.statistics import FEWEST_PAIRS, Estimate
from palace_gym.study.planning.faults import short_fault
from palace_gym.study.planning.measures import Measure
from palace_gym.study.planning.runs import Condition
from palace_gym.study.planning.spec import NO_FAULT

_ANSWERS = (AHEAD, BEHIND, AS_GOOD, UNDECIDED)
_MOST_NAMED = 4


def listing(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} others"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def fault_words(fault: str) -> str:
    return "no fault" if fault == NO_FAULT else short_fault(fault)


def condition_words(condition: Condition) -> str:
    return f"{condition.scenario}, {counted(condition.agents, 'agent')}, {fault_words(condition.fault)}"


def interval_words(measure: Measure, estimate: Estimate | None) -> str:
    if estimate is None or estimate.low is None:
        return "–"
    return f"{measure.show(estimate.low)} to {measure.show(estimate.high)}"


def headline(findings: Findings) -> str:
    """The whole study in a few sentences."""
    rankings = [ranking for ranking in findings.rankings if ranking.reference]
    compared = [ranking for ranking in rankings if ranking.judged(*_ANSWERS)]
    if not rankings:
        return " ".join(["No verdict.", *_left_out(findings.rankings[0])])
    if not compared:
        only = "was run" if len(findings.labels) == 1 else "is ranked"
        sentences = [f"Only one method {only}, so there is nothing to compare."]
    elif len(findings.rankings) == 1:
        return ranking_verdict(compared[0])
    else:
        sentences = [
            *_saturation(compared),
            *_leaders(compared, findings.criteria.baseline),
            *_tally(compared),
        ]
    if left_out := Counter(label for one in findings.rankings for label in one.labelled(NOT_RANKED)):
        sentences.append(f"Not ranked: {_with_counts(left_out, len(findings.rankings))}.")
    return " ".join(sentences)


def ranking_verdict(ranking: Ranking) -> str:
    measure, reference = ranking.measure, ranking.reference
    if not reference or not reference.mean:
        return " ".join(_left_out(ranking))
    value = f"{measure.show(reference.mean.value)} {measure.unit}".strip()
    sentences = _saturation([ranking]) if ranking.judged(*_ANSWERS) else []
    tied = ranking.leaders if reference is ranking.standings[0] else []
    if len(tied) > 1:
        sentences.append(f"{listing(tied)} tie for the best observed {measure.words}, {value}.")
    elif tied and ranking.judged(*_ANSWERS):
        sentences.append(f"{reference.label} has the best observed {measure.words}, {value}.")
    else:
        sentences.append(f"The {measure.words} of {reference.label} is {value}.")
    for verdict in _ANSWERS:
        if standings := ranking.judged(verdict):
            named = listing([f"{one.label} ({gap_words(one, ranking)})" for one in standings])
            sentences.append(f"{verdict.capitalize()}: {named}.")
    sentences += _advice([ranking])
    if empty := reference.tried - len(reference.sample):
        lack = "had no such job" if measure.key.startswith(("on_time", "service")) else "gave no value"
        sentences.append(f"{empty:,} of {counted(reference.tried, ranking.group.noun)} {lack}.")
    return " ".join([*sentences, *_left_out(ranking)])


def gap_words(standing: Standing, ranking: Ranking) -> str:
    if not standing.gap:
        return ""
    difference = standing.gap.difference.value
    gap = _relative(difference, standing.gap.base, ranking.measure) if difference else "tie"
    return f"{gap} against {standing.gap.against}" if standing is ranking.reference else gap


def gap_interval_words(standing: Standing, ranking: Ranking) -> str:
    """The interval that the verdict rests on, in the gap's unit."""
    if not standing.gap:
        return ""
    _, low, high = standing.gap.difference
    if low is None or high is None:
        return "–"
    if low == high == 0:
        return f"on every {standing.group.noun}"
    return " to ".join(_relative(end, standing.gap.base, ranking.measure) for end in (low, high))


def _relative(difference: float, base: float, measure: Measure) -> str:
    """In percent of the other's mean, where that means something."""
    if measure.is_share or base <= 0:
        return measure.show_difference(difference)
    return f"{difference / base:+.1%}".replace("-", "−")


def _saturation(rankings: Sequence[Ranking]) -> list[str]:
    saturated = [ranking for ranking in rankings if ranking.is_saturated]
    if not saturated:
        return []
    where = "Every" if len(rankings) == 1 else f"In {_some_of(len(saturated), rankings)}, every"
    is_switched = saturated[0].measure.key == "service_time_mean"
    return [
        f"{where} method finishes nearly all the jobs, so throughput is their arrival rate and "
        + (
            "the ranking is by service time."
            if is_switched
            else "ranks nothing: try --metric service_time_mean."
        )
    ]


def _leaders(rankings: Sequence[Ranking], baseline: str | None) -> list[str]:
    measures = list(dict.fromkeys(ranking.measure.words for ranking in rankings))
    on = (" or " if any(ranking.is_saturated for ranking in rankings) else " and ").join(measures)
    if baseline:
        return [f"Against {baseline} on {on}, over {counted(len(rankings), _noun(rankings))}."]
    best = Counter(label for ranking in rankings for label in ranking.leaders)
    if len(rankings) == 1:
        return [f"Best observed {on}: {listing(list(best))}."]
    total = counted(len(rankings), _noun(rankings))
    total += ", with ties" if best.total() > len(rankings) else ""
    sentences = [f"Best observed {on}, of {total}: {_with_counts(best, len(rankings))}."]
    # A claim about everywhere must hold in each condition.
    leading = [{ranking.standings[0].label, *ranking.labelled(AS_GOOD)} for ranking in rankings]
    if len(shared := sorted(set.intersection(*leading))) > 1:
        sentences.append(f"{listing(shared)} share the lead everywhere.")
    return sentences


def _tally(rankings: Sequence[Ranking]) -> list[str]:
    sentences = []
    for verdict in _ANSWERS:
        if counts := Counter(label for ranking in rankings for label in ranking.labelled(verdict)):
            sentences.append(f"{verdict.capitalize()}: {_with_counts(counts, len(rankings))}.")
    return [*sentences, *_advice(rankings)]


def _advice(rankings: Sequence[Ranking]) -> list[str]:
    undecided = [one for ranking in rankings for one in ranking.judged(UNDECIDED)]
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


def _left_out(ranking: Ranking) -> list[str]:
    reasons: dict[str | None, list[str]] = {}
    for standing in ranking.judged(NOT_RANKED):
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


def _some_of(count: int, rankings: Sequence[Ranking]) -> str:
    noun = _noun(rankings)
    return f"each {noun}" if count == len(rankings) else f"{count:,} of {counted(len(rankings), noun)}"


def _noun(rankings: Sequence[Ranking]) -> str:
    """A condition of one-shot problems has two rankings."""
    return "condition" if len({id(ranking.group) for ranking in rankings}) == len(rankings) else "ranking"
