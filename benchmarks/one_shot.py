"""One-shot path finding beside pymapf and w9-pathfinding: `python -m benchmarks.one_shot DATA`.

Each side's time is the least of three runs, with its distance tables. Ours also counts reading the files,
the shield and the metrics.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import palace_gym
from benchmarks.peers import peer_python

REPEATS = 3
RACES = (
    ("kernel_pibt", "room-64-64-8", 400, "pymapf", "pymapf==0.9.0"),
    ("kernel_whca", "warehouse-20-40-10-2-2", 1_000, "w9", "w9-pathfinding==0.1.3"),
)


def run_peer(peer: str, requirement: str, file: Path, agents: int) -> dict[str, Any]:
    scenario = palace_gym.load_scenario(file, agents=agents).to_dict()
    problem = {key: scenario["agents"][key][:agents] for key in ("start", "goals")} | scenario["palace"]
    command = [peer_python(peer, [requirement]), Path(__file__).with_name("one_shot_peer.py"), peer]
    return json.loads(subprocess.check_output(command, input=json.dumps(problem), text=True))


def main(data: Path) -> None:
    print("| Map, agents | Solver | Cost over the bound | CPU seconds | Times the peer's speed |")
    print("|---" * 5 + "|")
    for method, floor, agents, peer, requirement in RACES:
        file = data / "movingai" / f"{floor}-random-1.scen"
        pairs = [
            (palace_gym.run(file, method, agents=agents).metrics, run_peer(peer, requirement, file, agents))
            for _ in range(REPEATS)
        ]
        ours, theirs = (min(side, key=lambda each: each["cpu_seconds"]) for side in zip(*pairs, strict=True))
        for name, result in ((requirement, theirs), (method, ours)):
            cost = (
                f"{result['sum_of_costs'] / ours['lower_bound']:.2f}"
                if result["sum_of_costs"]
                else "unsolved"
            )
            speed = theirs["cpu_seconds"] / result["cpu_seconds"]
            print(f"| {floor}, {agents:,} | {name} | {cost} | {result['cpu_seconds']:.2f} | {speed:.1f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
