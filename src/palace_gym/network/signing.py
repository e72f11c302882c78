"""The signed bus: a MAC over each message and its nonce, and a bounded memory of nonces seen.

Keys are derived from the seed. They are fixtures of the simulation and protect nothing real.
"""

from collections import Counter
from hashlib import blake2b

import numpy as np

from palace_gym.compiled import Flags, Ints

SEAL_WORDS = 3  # a nonce, and 128 bits of MAC
FRESH_STEPS = 8  # an older message is stale, so its nonce can be forgotten
REJECTIONS = ("forged", "replayed", "stale")


class Signer:
    def __init__(self, key: int, endpoints: int) -> None:
        secret = key.to_bytes(8, "little")
        self._keys = [
            blake2b(b"%d" % number, key=secret, digest_size=32).digest() for number in range(endpoints)
        ]
        self._nonce = 0
        self._seen: dict[int, set[int]] = {}  # by the step of sending, which is the epoch
        self.rejected = Counter(dict.fromkeys(REJECTIONS, 0))

    def seal(self, topic: str, words: Ints) -> Ints:
        """[message, SEAL_WORDS], under each sender's key."""
        nonces = np.arange(self._nonce, self._nonce + len(words))
        self._nonce += len(words)
        return np.column_stack([nonces, self._macs(topic, words, nonces)])

    def admit(self, topic: str, words: Ints, seals: Ints, step: int) -> Flags:
        """Which messages are genuine, fresh, and seen for the first time."""
        self._seen = {epoch: nonces for epoch, nonces in self._seen.items() if step - epoch <= FRESH_STEPS}
        admitted: Flags = (self._macs(topic, words, seals[:, 0]) == seals[:, 1:]).all(axis=1)
        self.rejected["forged"] += int((~admitted).sum())
        for i, epoch, nonce in zip(
            np.flatnonzero(admitted), words[admitted, 2].tolist(), seals[admitted, 0].tolist(), strict=True
        ):
            if step - epoch > FRESH_STEPS or nonce in self._seen.setdefault(epoch, set()):
                self.rejected["stale" if step - epoch > FRESH_STEPS else "replayed"] += 1
                admitted[i] = False
            else:
                self._seen[epoch].add(nonce)
        return admitted

    def _macs(self, topic: str, words: Ints, nonces: Ints) -> Ints:
        label, rows = topic.encode(), np.column_stack([words, nonces]).astype("<i8")
        digests = [
            blake2b(label + row.tobytes(), key=self._keys[sender], digest_size=16).digest()
            for sender, row in zip(words[:, 0].tolist(), rows, strict=True)
        ]
        return np.frombuffer(b"".join(digests), "<i8").reshape(len(words), SEAL_WORDS - 1)
