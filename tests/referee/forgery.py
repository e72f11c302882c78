"""A record to edit and seal again, so that only the rules can give it away."""

import numpy as np

from palace_gym.record.reader import Record
from palace_gym.record.writer import RecordWriter, chain_hash


class Forgery:
    def __init__(self, folder):
        self.record = record = Record(folder)
        self.scenario, self.start, self.chunk = record.scenario, record.start, next(record.chunks())
        self.floor = record.contents.floor()
        self.metrics, self.events = record.manifest["metrics"], self.chunk["events"].tolist()

    def decide(self, step, agent, decision):
        self.chunk["proposed"][step, agent] = self.chunk["executed"][step, agent] = decision

    def event(self, kind):
        return next(event for event in self.events if event[1] == kind)

    def add(self, step, kind, agent=-1, job=-1, value=0):
        self.events.append((step, kind, agent, job, -1, value))

    def move(self, kind, step):
        event = self.event(kind)
        self.events[self.events.index(event)] = (step, *event[1:])

    def seal(self, folder):
        self.chunk["events"] = np.array(
            sorted(self.events, key=lambda event: event[0]), self.chunk["events"].dtype
        )
        self.metrics["decision_hash"] = ""
        for executed in self.chunk["executed"]:
            self.metrics["decision_hash"] = chain_hash(self.metrics["decision_hash"], executed)
        writer = RecordWriter(folder, self.record.manifest, self.scenario, self.floor, self.start)
        writer.write_arrays("steps.npz", self.chunk)
        writer.close(
            "complete", metrics=self.metrics, chunks=["steps.npz"], steps=len(self.chunk["executed"])
        )
        return folder
