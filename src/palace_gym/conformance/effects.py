"""What a card says has an effect must have one: its mechanisms, and the faults that bear on it."""

from palace_gym.conformance.subject import Subject, possible_faults
from palace_gym.conformance.trials import BreachError, NotApplicableError, Trial
from palace_gym.errors import InputError
from palace_gym.faults.catalogue import short_name

_SEEDS = 3  # that are tried before something is said to change nothing
_MORE_FLOORS = ("palace-small",)  # with questions to poison, and crowds
_STEPS = 150


def mechanisms(subject: Subject) -> str:
    named = subject.card.mechanisms
    if not named:
        raise NotApplicableError("its card names no mechanism")
    for name, mechanism in named.items():
        trials = [Trial(mechanism.showcase, subject.method, subject.seed + more) for more in range(_SEEDS)]
        switch = {"method.ablate": name}
        try:
            subject.build(trials[0].changed(switch))
        except InputError as error:
            raise BreachError(f"'{name}' cannot be switched off in its showcase: {error}") from error
        if all(_decisions(trial) == _decisions(trial.changed(switch)) for trial in trials):
            raise BreachError(
                f"switching off '{name}' changes no decision in {mechanism.showcase}",
                trials[0].changed(switch),
            )
    return f"each changes decisions in its showcase: {', '.join(named)}"


def aimed_faults(subject: Subject) -> str:
    listed = [short_name(id) for id in subject.card.faults]
    if not listed:
        raise NotApplicableError("its card names no fault")
    trials = list(subject.trials)
    if not subject.scenario:
        floors = [*_MORE_FLOORS, *(each.showcase for each in subject.card.mechanisms.values())]
        settings = {"faults": [], "steps": _STEPS}
        trials += [Trial(floor, subject.method, subject.seed, settings) for floor in dict.fromkeys(floors)]
    trials += subject.seeded_trials(_SEEDS)[len(subject.trials) :]
    idle: dict[str, Trial] = {}
    shown: list[str] = []
    for trial in trials:
        names = possible_faults(trial, [name for name in listed if name not in shown])
        calm = _decisions(trial) if names else None
        for name in names:
            faulty = trial.changed({"faults": [{"id": name, "intensity": 1}]})
            if _decisions(faulty) == calm:
                idle.setdefault(name, faulty)
            else:
                shown.append(name)
    for name, trial in idle.items():
        if name not in shown:
            raise BreachError(f"its card names {name}, which changes no decision on any floor", trial)
    if not shown:
        raise NotApplicableError("the floor has nothing for its faults to strike")
    untried = [name for name in listed if name not in shown]
    return f"each changes decisions: {', '.join(shown)}" + (
        f"; nothing to strike for {', '.join(untried)}" if untried else ""
    )


def _decisions(trial: Trial) -> str:
    return str(trial.run().metrics["decision_hash"])
