"""An item is picked up where it lies, by one agent at a time, and for a request of its kind."""

from palace_gym.record import codes
from palace_gym.record.codes import LISTED, NONE
from palace_gym.record.fleet_memory import PLACEMENT, REQUEST
from palace_gym.record.reader import Record
from palace_gym.referee.ruling import JOBS, Ruling

_PUT_DOWN = (codes.JOB_DONE, codes.JOB_RETURNED)


class ItemCheck:
    """Within one time, jobs end first. Then people put items somewhere, and then agents pick them up."""

    def __init__(self, record: Record, ruling: Ruling) -> None:
        self._record, self._ruling = record, ruling
        self._spec = spec = record.scenario["items"]
        self._names = record.manifest["fleet_memory"]["items"]
        self._kinds = [
            kind["name"]
            for kind in spec["kinds"]
            for _ in range(kind.get("count") or max(spec["count"], len(kind.get("start", ()))))
        ]
        self._nodes = dict.fromkeys(range(len(self._kinds)), NONE)
        self._free_at = dict.fromkeys(self._nodes, 0)
        self._carried: dict[int, int] = {}  # the item of each job

    def check(self) -> None:
        record = self._record
        wanted = self._kinds_wanted()
        placements = record.table("placements", PLACEMENT).tolist()
        events = record.events[["step", "kind", "agent", "job", "node", "value"]].tolist()
        happenings: list[tuple[int, ...]] = [
            (time, 0, job) for time, kind, _, job, _, _ in events if kind in _PUT_DOWN
        ]
        happenings += [(time, 1, item, node) for time, item, node in placements if node != NONE]
        happenings += [(time, 2, *rest) for time, kind, *rest in events if kind == codes.ITEM_TAKEN]
        for time, stage, *details in sorted(happenings, key=lambda happening: happening[:2]):
            if stage == 0:
                self._put_down(time, *details)
            elif stage == 1:
                self._place(time, *details)
            else:
                self._pick_up(time, wanted.get(details[1]), *details)
        taken = {(time, item) for time, kind, _, _, _, item in events if kind == codes.ITEM_TAKEN}
        for time, item in sorted(taken ^ {(time, item) for time, item, node in placements if node == NONE}):
            self._ruling.add(JOBS, time, [], f"the events and the placements disagree on {self._names[item]}")

    def _put_down(self, time: int, job: int) -> None:
        if job in self._carried:
            self._free_at[self._carried.pop(job)] = time + self._spec["in_use"]

    def _place(self, time: int, item: int, node: int) -> None:
        if item in self._carried.values() or time < self._free_at[item]:
            place = self._record.floor.describe(node)
            text = f"{self._names[item]} turns up at {place}, while it is carried or in use"
            self._ruling.add(JOBS, time, [], text)
        self._nodes[item] = node

    def _pick_up(self, time: int, wanted: str | None, agent: int, job: int, node: int, item: int) -> None:
        name = self._names[item]
        if self._nodes[item] != node:
            text = f"picks up {name} at {self._record.floor.describe(node)}, where it does not lie"
            self._ruling.add(JOBS, time, [agent], text)
        if self._kinds[item] != wanted:
            self._ruling.add(
                JOBS, time, [agent], f"picks up {name} for job {job}, which asks for no such thing"
            )
        self._nodes[item] = NONE
        self._carried[job] = item

    def _kinds_wanted(self) -> dict[int, str]:
        """By job. Its words must be among those that the scenario gives it."""
        record, entries = self._record, self._record.scenario["jobs"]
        streams = [entry.get("asks") or self._kinds for entry in entries if "list" not in entry]
        listed = [job.get("asks") for entry in entries for job in entry.get("list", ())]
        first_listed = len(record.manifest["listed_jobs"]) - len(listed)
        wanted = {}
        for id, request in record.table("requests", REQUEST).tolist():
            job, words = record.jobs[id], record.manifest["fleet_memory"]["requests"][request]
            given = (
                [listed[job["number"] - first_listed]] if job["stream"] == LISTED else streams[job["stream"]]
            )
            if words not in given:
                self._ruling.add(
                    JOBS, int(job["released"]), [], f"job {id} asks for '{words}', which it may not"
                )
            wanted[id] = self._spec["resolved"]["matches"][words]
        return wanted
