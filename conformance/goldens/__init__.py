"""Decision hashes on floors of their own, and transcripts of scripted steps."""

import tempfile
from pathlib import Path

from palace_gym import Method, Proposal, Scenario, run
from palace_gym.files.yaml_file import read_yaml
from palace_gym.record.codes import ACTION_NAMES
from palace_gym.record.reader import Record
from palace_gym.report.explain.explanation import explain
from palace_gym.report.explain.moment import Moment

HERE = Path(__file__).parent
HASHES = HERE / "hashes.json"
FLOORS = sorted(HERE.glob("floors/*.yaml"))
SCRIPTS = sorted(HERE.glob("transcripts/*.yaml"))


def decision_hash(floor: Path, method: str) -> str:
    return run(floor, method, seed=1).metrics["decision_hash"][:16]


class Scripted(Method):
    """A line for each step, with a node or an action for each agent. Each claims a job where it stands."""

    def __init__(self, lines):
        self.lines = lines

    def propose(self, view):
        numbers = self.setting.palace.index | {name: code for code, name in ACTION_NAMES.items()}
        decisions = [numbers[word] for word in self.lines[view.step]]
        claims = [
            next((job for job in view.open_jobs if view.distance_to_job(agent, job) == 0), -1)
            for agent in range(len(decisions))
        ]
        return Proposal(decisions, claims)


def transcript(script: Path) -> str:
    keys = read_yaml(script)[0]
    steps = keys.pop("script")
    lines = [keys["description"]]
    with tempfile.TemporaryDirectory() as folder:
        run(Scenario(steps=len(steps), **keys), Scripted(steps), out=folder)
        for step, decisions in enumerate(steps):
            lines.append(f"\nstep {step}")
            moment = Moment(Record(folder), step)
            for agent in range(len(decisions)):
                told = explain(moment, agent)
                held = f": held, {told.reason}" if told.reason else ""
                lines.append(f"  {told.agent} at {told.node}: {told.proposed}{held}")
                lines += [f"      {line}" for line in (*told.why, *told.events)]
    return "\n".join(lines) + "\n"
