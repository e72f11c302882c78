"""With NUMBA_DISABLE_JIT=1 kernels run as plain Python, where NumPy's narrow integers stay narrow."""

import json
import os
import subprocess
import sys
from pathlib import Path

from palace_gym import load_scenario, run
from palace_gym.methods.built_in import BUILT_IN

FLOORS = Path(__file__).parents[2] / "conformance" / "goldens" / "floors"
FAULTS = ("AGENT-STALL", "DOOR-CLOSE", "TOKEN-REVOKE", "COMMS-DROP", "COMMS-DELAY", "ID-SPOOF", "BID-SPOOF")


def decision_hashes():
    faults = [{"id": fault, "intensity": 0.4, "start": 8, "end": 20} for fault in FAULTS]
    scenarios = {
        "grid": load_scenario(FLOORS / "grid.yaml", steps=10),
        "rooms": load_scenario(FLOORS / "rooms.yaml", steps=30, overrides={"faults": []}),
        "faults": load_scenario(FLOORS / "rooms.yaml", steps=30, overrides={"faults": faults}),
    }
    return {
        f"{method} on {name}": run(scenario, method, seed=2).metrics["decision_hash"]
        for name, scenario in scenarios.items()
        for method in BUILT_IN
    }


def test_every_method_decides_the_same_without_the_jit():
    plain = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", __file__],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert plain.returncode == 0, plain.stderr
    assert json.loads(plain.stdout) == decision_hashes()


if __name__ == "__main__":
    print(json.dumps(decision_hashes()))
