"""A fleet's sizing in plain words."""

from palace_gym.study.analysis.fleets import FALLS_BEHIND, Fleet, FleetQuestion, Sizing
from palace_gym.study.output.verdicts import counted, listing
from palace_gym.study.planning.plan import short_fault
from palace_gym.study.planning.spec import NO_FAULT


def fleet_verdict(question: FleetQuestion) -> str:
    best = question.sizings[0]
    size = best.best_size
    fleet = best.fleets[size]
    aim = f"keep up with the work on {question.floor}"
    if question.fault != NO_FAULT:
        aim += f" under {short_fault(question.fault)}"
    aim += f" with {question.target * 100:g}% of STAT jobs on time"
    found = f"{counted(size, 'agent')}, with {best.label}: {_rate_words(fleet)}."
    if best.enough is None:
        sentences = [
            f"No fleet of up to {question.sizes[-1]:,} agents is shown to {aim}.",
            f"The nearest is {found}",
        ]
    else:
        sentences = [f"The smallest fleet that is shown to {aim} is {found}"]
        if fleet.overall is not None and fleet.overall < question.target:
            sentences.append(f"Of all jobs, only {fleet.overall:.0%} are then on time.")
    if slow := [one for one in best.sizes(FALLS_BEHIND) if best.enough is None or one < best.enough]:
        growth = best.fleets[slow[-1]].growth.value
        sentences.append(
            f"With {counted(slow[-1], 'agent')} it falls behind: the backlog grows by {growth:.0%} "
            "of the jobs that arrive."
        )
    if best.might_do is None:
        sentences.append("Try larger fleets, or look for a bottleneck.")
    elif best.might_do != best.enough:
        sentences.append(f"As few as {best.might_do:,} might do; more seeds or steps would tell.")
    elif size == question.sizes[0]:
        sentences.append("That is the smallest tried, so fewer might do.")
    if others := [sizing.label for sizing in question.sizings[1:] if sizing.enough == size]:
        sentences.append(f"The same fleet is enough with {listing(others)}.")
    if best.too_many:
        sentences.append(
            f"With {listing([f'{one:,}' for one in best.too_many])} agents it falls short again."
        )
    return " ".join(sentences)


def fleet_range(sizing: Sizing, question: FleetQuestion) -> str:
    if sizing.enough is None:
        return f"not reached with up to {max(sizing.fleets):,}"
    if sizing.might_do == sizing.enough:
        return f"{sizing.enough:,}{' or fewer' if sizing.enough == question.sizes[0] else ''}"
    return f"{sizing.might_do:,} to {sizing.enough:,}"


def _rate_words(fleet: Fleet) -> str:
    rate = fleet.rate
    return f"{rate.value:.1%} on time (95% interval {rate.low:.1%} to {rate.high:.1%})"
