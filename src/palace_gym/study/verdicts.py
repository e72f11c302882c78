"""The findings in plain words. Nothing is called better unless the corrected test says so."""

from collections import Counter
from collections.abc import Sequence

from palace_gym.study.comparison import AHEAD, BEHIND, BEST, INCOMPLETE, TOO_FEW, UNCLEAR, Contest, Standing
from palace_gym.study.findings import Findings
from palace_gym.study.fleets import FleetQuestion, Sizing
from palace_gym.study.measures import Measure
from palace_gym.study.plan import Condition, short_fault
from palace_gym.study.spec import NO_FAULT
from palace_gym.study.statistics import ENOUGH_PAIRS, FEWEST_PAIRS, Estimate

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
    """The whole study in a sentence."""
    contests = [contest for contest in findings.contests if contest.reference]
    if not contests:
        who = findings.baseline or "every method"
        return f"No verdict: {who} has runs that failed or gave no {findings.contests[0].measure.words}."
    measures = listing(list(dict.fromkeys(contest.measure.words for contest in contests)))
    if all(len(contest.labelled(INCOMPLETE)) + 1 == len(contest.standings) for contest in contests):
        only = "Only one method was run" if len(findings.labels) == 1 else "Only one method has full results"
        return f"{only}, so there is nothing to compare."
    if max(contest.pairs for contest in contests) < FEWEST_PAIRS:
        return f"Too few {_pairs_are(contests[0])}s for a verdict on {measures}."
    if not any(contest.labelled(AHEAD, BEHIND) for contest in contests):
        return f"No clear difference in {measures} between the methods."
    if findings.baseline:
        return _against_baseline(findings.baseline, contests, measures)
    leading = Counter(label for contest in contests for label in contest.labelled(BEST, UNCLEAR))
    most = max(leading.values())
    leaders = [label for label, count in leading.items() if count == most]
    every = f"{len(contests)} {'comparisons' if ' and ' in measures else 'conditions'}"
    where = "" if len(contests) == 1 else f" in {'all' if most == len(contests) else f'{most} of'} {every}"
    where = where.replace("all 2 ", "both ")
    if len(leaders) == 1:
        is_alone = sum(contest.labelled(BEST, UNCLEAR) == leaders for contest in contests) == most
        return f"{leaders[0]} {'leads' if is_alone else 'leads or shares the lead'} on {measures}{where}."
    if most == len(contests):
        return f"{listing(leaders)} share the lead on {measures}{where}, with no clear difference."
    return f"No method leads everywhere: {listing(leaders)} each lead or share the lead{where}."


def contest_verdict(contest: Contest) -> str:
    measure, reference = contest.measure, contest.reference
    incomplete = contest.labelled(INCOMPLETE)
    left_out = (
        f"Not ranked, for runs that failed or gave no value: {listing(incomplete)}." if incomplete else ""
    )
    if not reference or not reference.mean:
        return left_out
    value = f"{measure.show(reference.mean.value)} {measure.unit}".strip()
    if reference.verdict == BEST and len(contest.standings) > 1:
        extreme = "highest" if measure.higher_is_better else "lowest"
        second = contest.standings[1].test
        is_shared = second is not None and second.difference.value == 0
        sentences = [
            f"{reference.label} {'shares' if is_shared else 'has'} the {extreme} {measure.words}, {value}."
        ]
    else:
        sentences = [f"The {measure.words} of {reference.label} is {value}."]
    if contest.labelled(TOO_FEW):
        return " ".join([*sentences, f"Too few {_pairs_are(contest)}s to compare.", left_out]).strip()
    for verdict, words in ((AHEAD, "Clearly ahead of it"), (UNCLEAR, ""), (BEHIND, "Clearly behind it")):
        standings = [standing for standing in contest.standings if standing.verdict == verdict]
        if standings and verdict == UNCLEAR:
            sentences.append(f"There is no clear difference from {listing(contest.labelled(UNCLEAR))}.")
        elif standings:
            sentences.append(f"{words}: {listing([_with_gap(one, contest) for one in standings])}.")
    return " ".join([*sentences, left_out]).strip()


def gap_words(standing: Standing, contest: Contest) -> str:
    """The paired difference from the reference: in percent of it, where that means something."""
    if not standing.test or not contest.reference or not contest.reference.mean:
        return ""
    difference, base = standing.test.difference.value, contest.reference.mean.value
    if contest.measure.is_share or base <= 0:
        return contest.measure.show_difference(difference)
    return f"{difference / base:+.1%}".replace("-", "−")


def fleet_verdict(question: FleetQuestion) -> str:
    best, target = question.sizings[0], f"{question.target * 100:g}% of STAT jobs on time"
    where = f"on {question.floor}" + (
        "" if question.fault == NO_FAULT else f" under {short_fault(question.fault)}"
    )
    size = best.best_size
    rate = rate_words(best.rates[size])
    if best.enough is None:
        advice = (
            "Run more seeds to tell." if best.might_do else "Try larger fleets, or look for a bottleneck."
        )
        return (
            f"No fleet tried, up to {question.sizes[-1]:,} agents, is shown to keep {target} {where}. The "
            f"nearest is {counted(size, 'agent')} with {best.label}: {rate}. {advice}"
        )
    fleet = f"{counted(size, 'agent')}, with {best.label}"
    sentences = [f"The smallest fleet that keeps {target} {where} is {fleet}: {rate}."]
    if (overall := best.overall[size]) is not None and overall < question.target:
        sentences.append(f"Of all jobs, only {overall:.0%} are then on time.")
    if best.might_do != best.enough:
        sentences.append(f"As few as {best.might_do:,} might do; more seeds would tell.")
    elif size == question.sizes[0]:
        sentences.append("That is the smallest tried, so fewer might do.")
    if others := [sizing.label for sizing in question.sizings[1:] if sizing.enough == size]:
        sentences.append(f"The same fleet is enough with {listing(others)}.")
    if best.too_many:
        sentences.append(
            f"With {listing([f'{size:,}' for size in best.too_many])} agents it falls short again."
        )
    return " ".join(sentences)


def rate_words(rate: Estimate) -> str:
    interval = "" if rate.low is None else f" (95% interval {rate.low:.1%} to {rate.high:.1%})"
    return f"{rate.value:.1%} on time{interval}"


def fleet_range(sizing: Sizing, question: FleetQuestion) -> str:
    if sizing.might_do is None:
        return "none tried"
    if sizing.enough is None:
        return f"{sizing.might_do:,} or more"
    if sizing.might_do == sizing.enough:
        return f"{sizing.enough:,}{' or fewer' if sizing.enough == question.sizes[0] else ''}"
    return f"{sizing.might_do:,} to {sizing.enough:,}"


def cautions(findings: Findings) -> list[str]:
    texts = []
    fewest = min(findings.contests, key=lambda contest: contest.group.pairs)
    count, noun = fewest.group.pairs, _pairs_are(fewest)
    if count < ENOUGH_PAIRS:
        effect = (
            "too few for intervals or a verdict"
            if count < FEWEST_PAIRS
            else "too few to show small differences"
        )
        more = "--seeds" if noun == "seed" else "--scenarios"
        texts.append(f"Only {counted(count, noun)}: {effect}. Give {ENOUGH_PAIRS} or more with {more}.")
    rows = [row for group in findings.groups for own in group.rows.values() for row in own]
    if failed := [row for row in rows if row["error"]]:
        labels = listing(list(dict.fromkeys(row["label"] for row in failed)))
        texts.append(
            f"{len(failed):,} of {counted(len(rows), 'run')} failed or timed out, with {labels}. "
            f"The first: {failed[0]['error']}"
        )
    if any(row.get("jobs_completed") for row in rows):
        return texts
    return texts if failed else [*texts, "No run completed a job. Check the scenario's jobs and its steps."]


def _pairs_are(contest: Contest) -> str:
    return "seed" if contest.group.pairing == "seed" else "file"


def _with_gap(standing: Standing, contest: Contest) -> str:
    return f"{standing.label} ({gap_words(standing, contest)})"


def _against_baseline(baseline: str, contests: Sequence[Contest], measures: str) -> str:
    ahead = Counter(label for contest in contests for label in contest.labelled(AHEAD))
    if not ahead:
        return f"No method clearly beats {baseline} on {measures}."
    most = max(ahead.values())
    winners = [label for label, count in ahead.items() if count == most]
    where = "" if len(contests) == 1 else f" in {most} of {len(contests)} comparisons"
    losses = sum(label in winners for contest in contests for label in contest.labelled(BEHIND))
    but = ", but not everywhere: there are clear losses too" if losses else ""
    beat = "beats" if len(winners) == 1 else "beat"
    return f"{listing(winners)} clearly {beat} {baseline} on {measures}{where}{but}."
