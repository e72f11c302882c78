"""Asking early for the memory that a step will read.

A batch outgrows the processor's cache, and a step would wait for each agent's pheromones and distances in
turn. Asked for all at once, they arrive together. It changes no result.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from palace_gym.compiled import Ints, inner
from palace_gym.compiled.parts import INLINED_OPTIONS
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE
from palace_gym.search.distances import Distances
from palace_gym.world.state import State


@inner
def prefetch_step(floor: Floor, state: State, distances: Distances, proposed: Ints) -> None:
    for number in range(len(state.agents)):
        agent = state.agents[number]
        node = agent.node if proposed[number] < 0 else proposed[number]
        _prefetch(state.on_nodes, (agent.node,))
        _prefetch(state.on_edges, (floor.first[agent.node], 0))
        _prefetch(state.on_edges, (floor.first[agent.node + 1] - 1, 0))
        _prefetch(state.trails, (number, state.bodies[number].trail))
        _prefetch(state.jobs, (agent.job,))
        _prefetch(state.jobs, (agent.job + 1,))
        if agent.target != NONE:
            row = distances.first_row[agent.target]
            _prefetch(distances.hops.written, (row, node))
            for edge in range(floor.first[node], floor.first[node + 1]):
                _prefetch(distances.hops.written, (row, floor.head[edge]))


def _prefetch(array: Any, index: tuple[int, ...]) -> None:
    """Only a hint, so the index may be out of bounds."""


@overload(_prefetch, jit_options=INLINED_OPTIONS)  # type: ignore[untyped-decorator]
def _prefetch_in_kernels(array, index):  # type: ignore[no-untyped-def]
    return lambda array, index: _hint(array, index)


@intrinsic  # type: ignore[untyped-decorator]
def _hint(typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        parts = zip(cgutils.unpack_tuple(builder, values[1]), index, strict=True)
        indices = [context.cast(builder, value, kind, types.intp) for value, kind in parts]
        proxy = context.make_array(array)(context, builder, values[0])
        pointer = builder.bitcast(
            cgutils.get_item_pointer(context, builder, array, proxy, indices), cgutils.voidptr_t
        )
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        to_read, keep_near, as_data = map(cgutils.int32_t, (0, 3, 1))
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, to_read, keep_near, as_data])
        return context.get_dummy_value()

    return types.void(array, index), generate
