"""Whether each move was the agent's to make: an open edge, a permitted zone, a valid token."""

from collections import Counter

import numpy as np

from palace_gym.compiled import Flags
from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.record.outages import FOR_GOOD
from palace_gym.referee.ruling import DOOR, EDGE, RBAC, Ruling
from palace_gym.referee.traffic import Moves
from palace_gym.referee.world import RecordedWorld


class AccessCheck:
    """An illegal move is one violation: of the edge, else of the door, else of the role."""

    def __init__(self, world: RecordedWorld, ruling: Ruling) -> None:
        self.world, self.ruling = world, ruling
        self.grants = [{grant["type"]: grant for grant in role["tokens"]} for role in world.roles]
        self.used = Counter[tuple[int, str]]()

    def check(self, moves: Moves) -> None:
        world = self.world
        is_closed = self._closed(moves)
        is_barred = ~world.enterable[world.role_of[moves.agents], world.zone_of[moves.heads]]
        is_door = np.isin(moves.edges, list(world.floor.doors))
        doubtful = (moves.edges == NONE) | is_closed | is_barred | is_door
        columns = [column[doubtful].tolist() for column in (*moves, is_closed, is_barred)]
        for step, agent, tail, head, edge, closed, barred in zip(*columns, strict=True):
            lacking = [
                token for token in world.floor.doors.get(edge, ()) if not self._use(agent, token, step)
            ]
            if edge == NONE:
                rule, problem = EDGE, "where no edge leads"
            elif closed:
                rule, problem = EDGE, "while the edge is closed"
            elif lacking:
                rule, problem = DOOR, f"through a door, with no valid token {lacking[0]}"
            elif barred:
                rule, problem = RBAC, f"which the role {world.role_name(agent)} does not permit"
            else:
                continue
            self.ruling.add(
                rule, step, [agent], f"goes from {world.name(tail)} to {world.name(head)}, {problem}"
            )

    def tokens_left(self, agent: int, step: int) -> set[str]:
        """Those that have neither expired nor been used up."""
        return {
            token
            for token, grant in self.grants[self.world.role_of[agent]].items()
            if step < grant.get("end", FOR_GOOD) and self.used[agent, token] < grant.get("uses", FOR_GOOD)
        }

    def _closed(self, moves: Moves) -> Flags:
        world, is_closed = self.world, np.zeros(len(moves.steps), np.bool_)
        for group, edges in enumerate(world.edge_groups):
            is_down = world.outages.during(codes.EDGES_CLOSED, group, moves.steps)
            is_closed[is_down] |= np.isin(moves.edges[is_down], edges)
        return is_closed

    def _use(self, agent: int, token: str, step: int) -> bool:
        """Spend one use of a token, if it is valid."""
        grant = self.grants[self.world.role_of[agent]].get(token)
        is_valid = (
            grant is not None
            and grant["start"] <= step < grant.get("end", FOR_GOOD)
            and self.used[agent, token] < grant.get("uses", FOR_GOOD)
            and not self.world.outages.is_on(codes.TOKENS_REVOKED, agent, step)
        )
        self.used[agent, token] += is_valid
        return is_valid
