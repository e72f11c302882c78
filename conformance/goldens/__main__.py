"""Rewrite the goldens: python -m conformance.goldens"""

import json

from conformance.goldens import FLOORS, HASHES, SCRIPTS, decision_hash, transcript
from palace_gym.methods.built_in import BUILT_IN

hashes = {method: {floor.stem: decision_hash(floor, method) for floor in FLOORS} for method in BUILT_IN}
contents = {script.with_suffix(".txt"): transcript(script) for script in SCRIPTS}
for path, content in (contents | {HASHES: json.dumps(hashes, indent=2) + "\n"}).items():
    if not path.exists() or path.read_text() != content:
        path.write_text(content)
        print(f"rewrote {path}")
