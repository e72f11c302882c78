"""What a site forbids beyond the floor itself, as traffic control needs it: blocks, and flat batteries."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Ints, inlined
from palace_gym.world.rules import Rules
from palace_gym.world.site import BLOCK, NO_BATTERY
from palace_gym.world.view import View


class Blocks(NamedTuple):
    """Groups of nodes that hold only so many agents together."""

    capacity: Ints
    same_direction: Flags
    first_block: Ints  # a node's blocks are block_of[first_block[node] .. first_block[node + 1]]
    block_of: Ints
    first_node: Ints  # a block's nodes are node_of[first_node[block] .. first_node[block + 1]]
    node_of: Ints

    def at(self, node: int) -> set[int]:
        return set(self.block_of[self.first_block[node] : self.first_block[node + 1]].tolist())

    def nodes(self, block: int) -> list[int]:
        return list(self.node_of[self.first_node[block] : self.first_node[block + 1]].tolist())

    def most_inside(self, block: int) -> int:
        """How many it is sure to take, from whichever side they come."""
        return 1 if self.same_direction[block] else int(self.capacity[block])

    def nodes_limiting(self, agents: int) -> Flags:
        """[node]: it is in a block that could refuse one of so many agents."""
        can_refuse = np.where(self.same_direction, 1, self.capacity) < agents
        nodes = np.zeros(len(self.first_block) - 1, np.bool_)
        nodes[self.node_of[np.repeat(can_refuse, np.diff(self.first_node))]] = True
        return nodes


def blocks_of(rules: Rules) -> Blocks:
    site, size = rules.site, len(rules.floor.capacity)
    blocks = site.blocks if site else np.zeros(0, BLOCK)
    first_block = site.first_block if site else np.zeros(size + 1, np.int32)
    block_of = site.block_of if site else np.zeros(0, np.int32)
    by_block = np.argsort(block_of, kind="stable")
    first_node = np.searchsorted(block_of[by_block], np.arange(len(blocks) + 1))
    node_of = np.repeat(np.arange(size), np.diff(first_block))[by_block]
    indices = (np.array(each, np.int32) for each in (first_block, block_of, first_node, node_of))
    return Blocks(blocks["capacity"].copy(), blocks["same_direction"].copy(), *indices)


@inlined
def is_in_block(blocks: Blocks, node: int, block: int) -> bool:
    is_in = False
    for i in range(blocks.first_block[node], blocks.first_block[node + 1]):
        is_in |= blocks.block_of[i] == block
    return is_in


class Batteries(NamedTuple):
    """No agent may make a move after which it could not reach a charger."""

    charge: Ints  # [agent]: the moves that it has left
    rows: Ints  # [agent]: its row of `to_charger`
    to_charger: Ints  # [row, node]: in moves


def unlimited_batteries(agents: int, nodes: int) -> Batteries:
    charge = np.full(agents, NO_BATTERY, np.int32)
    return Batteries(charge, np.zeros(agents, np.int32), np.zeros((1, nodes), np.int32))


def batteries_of(view: View) -> Batteries | None:
    site = view.rules.site
    if site is None or site.range == 0:
        return None
    return Batteries(
        view.agents["charge"].copy(), view.agents["role"].copy(), site.to_charger.astype(np.int32, order="C")
    )


@inlined
def is_in_range(batteries: Batteries, agent: int, moves: int, node: int) -> bool:
    """Whether the agent may go on to a node after so many moves."""
    return bool(batteries.charge[agent] - moves > batteries.to_charger[batteries.rows[agent], node])
