"""Work gets done: progress, by the team and by each agent, and recovery after a fault."""

from palace_gym.conformance.subject import LASTING_FAULTS, Subject, possible_faults
from palace_gym.conformance.trials import BreachError, NotApplicableError, Trial
from palace_gym.record.codes import agent_name
from palace_gym.simulation.runs import Observer, Result
from palace_gym.simulation.simulation import Simulation

_LOAD_STEPS = 100  # for which jobs are released
_LONG_RUN = 1_000
_LONGEST_WAIT = 300  # steps in which an agent comes no nearer its target
_FAULT_START, _FAULT_END = 30, 80


def progress(subject: Subject) -> str:
    finished = sum(_finish(_with_finite_load(trial), "") for trial in subject.seeded_trials(2))
    for trial in subject.trials:
        long = trial.changed({"steps": max(_LONG_RUN, trial.scenario.steps)})
        demand_work_at_the_end(long, long.run())
    return f"all {finished:,} jobs of the finite loads done, and no stall in a long run"


def agent_progress(subject: Subject) -> str:
    """A team can go on completing jobs while some of its agents are in a deadlock, or starve."""
    if "deadlock_free" not in subject.card.guarantees:
        raise NotApplicableError("its card does not guarantee deadlock_free")
    longest = 0
    for trial in subject.sparse_trials:
        long = trial.changed({"steps": max(_LONG_RUN, trial.scenario.steps)})
        result = long.run(WaitWatch(long, _LONGEST_WAIT))
        demand_work_at_the_end(long, result)
        longest = max(longest, result.metrics["longest_agent_wait"])
    return f"no agent went more than {longest} steps without coming nearer its target"


class WaitWatch(Observer):
    """Raises when an agent has come no nearer its target for `longest` steps, counting from `since`."""

    def __init__(self, trial: Trial, longest: int, since: int = 0) -> None:
        self.trial = trial
        self.longest = longest
        self.since = since

    def on_step(self, simulation: Simulation) -> None:
        state, describe = simulation.engine.state, simulation.scenario.palace.describe
        agent = int(state.bodies["waited"].argmax())
        if min(state.bodies["waited"][agent], state.step - self.since) > self.longest:
            place, target = (describe(state.agents[key][agent]) for key in ("node", "target"))
            raise BreachError(
                f"at step {state.step:,}, {agent_name(agent)} at {place} has come no nearer to {target} "
                f"for {self.longest} steps",
                self.trial,
            )


def recovery(subject: Subject) -> str:
    tried = set()
    for trial in subject.trials:
        loaded = _with_finite_load(trial)
        for name in possible_faults(trial):
            if name not in LASTING_FAULTS:
                fault = {"id": name, "intensity": 1, "start": _FAULT_START, "end": _FAULT_END}
                _finish(
                    loaded.changed({"faults": [fault]}),
                    f"after {name} in steps {_FAULT_START} to {_FAULT_END}, ",
                )
                tried.add(name)
    return f"all jobs done after each of {len(tried)} passing faults"


def demand_work_at_the_end(trial: Trial, result: Result) -> None:
    if result.metrics["stalled"]:
        raise BreachError(_symptom(result), trial)


def _with_finite_load(trial: Trial) -> Trial:
    """Its streams end early, and the run then gets the default time to finish."""
    ends = {
        f"jobs.{number}.end": min(stream.start + _LOAD_STEPS, stream.end or stream.start + _LOAD_STEPS)
        for number, stream in enumerate(trial.scenario.jobs)
        if stream.list is None
    }
    if len(ends) == len(trial.scenario.jobs) and len(set(ends.values())) == 1:
        ends = {"jobs.end": ends["jobs.0.end"]}
    return trial.changed({**ends, "steps": None})


def _finish(trial: Trial, circumstance: str) -> int:
    result = trial.run()
    metrics = result.metrics
    if metrics["jobs_unfinished"] or not metrics.get("solved", True):
        left = "{jobs_unfinished:,} of {jobs_released:,} jobs are unfinished at step {steps:,}".format(
            **metrics
        )
        raise BreachError(f"{circumstance}{left}{f'; {_symptom(result)}' if result.warnings else ''}", trial)
    return int(metrics["jobs_completed"])


def _symptom(result: Result) -> str:
    return result.warnings[-1].removesuffix(".")
