"""What it costs to keep messages in a record: `python benchmarks/messages.py`.

It compares the least CPU time of recorded runs of `ripple_effect` on `palace-small`, with and without them.
"""

import tempfile
import time
from unittest.mock import patch

import palace_gym

REPEATS = 5


class Unwatched:
    def __init__(self, bus):
        self.sightings = []


def cpu_seconds():
    with tempfile.TemporaryDirectory() as folder:
        began = time.process_time()
        palace_gym.run("palace-small", "ripple_effect", steps=500, out=folder)
        return time.process_time() - began


if __name__ == "__main__":
    kept, left_out = [], []
    for _ in range(REPEATS):
        kept.append(cpu_seconds())
        with patch("palace_gym.network.archive.Watcher", Unwatched):
            left_out.append(cpu_seconds())
    added = min(kept) / min(left_out) - 1
    print(f"{min(kept):.3f} s with messages, {min(left_out):.3f} s without: {added:+.0%}")
