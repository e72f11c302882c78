"""A fleet's sizing in plain words."""

from palace_gym.counting import counted
from palace_gym.study.analysis.fleets import FALLS_BEHIND, LATE, UNDECIDED, Fleet, FleetQuestion, Sizing
from palace_gym.study.analysis.headroom import TRIPS, Headroom
from palace_gym.study.execution.queues import CHARGERS, DEVICE, FLEET, LANE, LIFT
from palace_gym.study.output.verdicts import listing
from palace_gym.study.planning.faults import short_fault
from palace_gym.study.planning.spec import NO_FAULT

SHARES = {
    "share_loaded": "loaded",
    "share_empty": "driving empty",
    "share_dwelling": "at stops",
    "share_blocked": "held up",
    "share_charging": "charging",
    "share_idle": "idle",
}
_OUTCOMES = {LATE: "is late", FALLS_BEHIND: "falls behind", UNDECIDED: "is not shown to be enough"}


def fleet_paragraphs(question: FleetQuestion, headroom: Headroom | None) -> list[str]:
    """The answer first, and then what stands behind it."""
    paragraphs = [fleet_verdict(question), weeks_words(question)]
    if headroom:
        paragraphs += [f"{headroom_words(headroom)} {bottleneck_words(headroom)}".strip()]
    return list(filter(None, [*paragraphs, time_words(question)]))


def fleet_headline(question: FleetQuestion) -> str:
    if enough := question.sizings[0].enough:
        return f"The smallest fleet that is shown to be enough is {counted(enough, 'agent')}."
    none = f"No fleet of up to {question.sizes[-1]:,} agents is shown to be enough."
    if not (fleet := question.answer).too_few_jobs:
        return none
    agents = counted(fleet.group.condition.agents, "agent")
    return f"{none} With {agents}, {fleet.rate.value:.1%} are on time, but {_too_few(fleet, question)}."


def fleet_verdict(question: FleetQuestion) -> str:
    best = question.sizings[0]
    size = best.best_size
    fleet = best.fleets[size]
    aim = f"keep up with the work on {question.scenario}"
    if question.fault != NO_FAULT:
        aim += f" under {short_fault(question.fault)}"
    aim += f" with {question.target * 100:g}% of {question.jobs} on time"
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
    if best.might_do is not None and best.might_do != best.enough:
        least = best.fleets[best.might_do]
        remedy = _too_few(least, question) if least.too_few_jobs else "more seeds or steps would tell"
        sentences.append(f"As few as {best.might_do:,} might do; {remedy}.")
    elif best.enough == question.sizes[0]:
        sentences.append("That is the smallest tried, so fewer might do.")
    if others := [sizing.label for sizing in question.sizings[1:] if sizing.enough == size]:
        sentences.append(f"The same fleet is enough with {listing(others)}.")
    if best.too_many:
        sentences.append(
            f"With {listing([f'{one:,}' for one in best.too_many])} agents it falls short again."
        )
    return " ".join(sentences)


def weeks_words(question: FleetQuestion) -> str:
    group = question.answer.group
    days = group.condition.logged_days
    if not group.condition.has_listed_jobs:
        return ""
    if days < 2:
        return (
            "Every seed has the same listed jobs, and the interval counts each of them once. "
            "To allow for busier days, give a log of two days or more, with --resample."
        )
    if not group.condition.is_resampled:
        return "Every seed has the log's own days, so this says nothing of others: add --resample."
    rates = group.sample(question.sizings[0].label, question.measure.key).values()
    return (
        f"Each seed drew {days:,} days from the log's {days:,}. "
        f"In the worst of the {len(rates):,} draws, {min(rates):.1%} were on time."
    )


def headroom_words(headroom: Headroom) -> str:
    agents = counted(headroom.agents, "agent")
    if headroom.bears is None and len(headroom.tried) == 1:
        return "Its headroom needs more seeds."
    if headroom.bears is None:
        least = min(headroom.tried)
        return f"Even at {least:.0%} of this demand, a fleet of {agents} is not shown to be enough."
    if headroom.bears < 1:
        return f"A fleet of {agents} is shown to bear only {headroom.bears:.0%} of this demand."
    more = f"{headroom.bears - 1:.0%} more demand"
    if headroom.bears == headroom.limit:
        return f"This fleet would bear at least {more}, the most that was tried."
    first = f"This fleet would bear {more}." if headroom.bears > 1 else "This fleet has no proven headroom."
    beyond = headroom.tried[headroom.limit]
    if beyond is None:
        return f"{first} At {headroom.limit - 1:.0%} more a run failed; see headroom.csv."
    return f"{first} At {headroom.limit - 1:.0%} more it {_OUTCOMES[beyond.verdict]}: {_rate_words(beyond)}."


def bottleneck_words(headroom: Headroom) -> str:
    found = headroom.bottleneck
    if found is None:
        return ""
    if headroom.bears == headroom.limit:
        start = "Nothing binds even then." if found.kind == TRIPS else "What would bind first is"
    else:
        start = "What binds is" if headroom.limit == 1 else "What binds then is"
    in_use = f"{found.in_use or 0:.0%}"
    lost = f"{found.lost:.0%}"
    reasons = {
        LIFT: f"the lift {found.name}. While there is work it is in use {in_use} of the time, "
        f"and agents spend {lost} of theirs queueing for lifts.",
        CHARGERS: f"the chargers. While there is work they are in use {in_use} of the time, "
        f"and agents spend {lost} of theirs waiting for one.",
        DEVICE: f"the device at {found.name}. While there is work it runs {in_use} of the time, "
        f"and {lost} of the unfinished jobs are in the devices' queues.",
        LANE: f"the lane {found.name}. While there is work agents spend {lost} of their time held up "
        "in traffic, and most of all there.",
        FLEET: f"the fleet itself. While there is work {in_use} of it is busy, "
        f"and it spends {lost} of its time in queues.",
        TRIPS: f"the time that a job is allowed. While there is work only {in_use} of the fleet is busy, "
        "so more agents would not help.",
    }
    return start if start.endswith(".") else f"{start} {reasons[found.kind]}"


def time_words(question: FleetQuestion) -> str:
    group = question.answer.group
    shares = {words: group.average(question.sizings[0].label, key) for key, words in SHARES.items()}
    parts = [f"{share:.0%} {words}" for words, share in shares.items() if share and share >= 0.005]
    if not parts:
        return ""
    return f"With {counted(group.condition.agents, 'agent')}, their time is {', '.join(parts)}."


def fleet_range(sizing: Sizing, question: FleetQuestion) -> str:
    if sizing.enough is None:
        return f"not reached with up to {max(sizing.fleets):,}"
    if sizing.might_do == sizing.enough:
        return f"{sizing.enough:,}{' or fewer' if sizing.enough == question.sizes[0] else ''}"
    return f"{sizing.might_do:,} to {sizing.enough:,}"


def _too_few(fleet: Fleet, question: FleetQuestion) -> str:
    jobs = counted(fleet.too_few_jobs or 0, f"listed {question.jobs.removesuffix('s')}")
    about = "about " if fleet.group.condition.is_resampled else ""  # the mean of the draws
    return f"{about}{jobs} cannot settle it, so give a longer log"


def _rate_words(fleet: Fleet) -> str:
    rate = fleet.rate
    return f"{rate.value:.1%} on time (95% interval {rate.low:.1%} to {rate.high:.1%})"
