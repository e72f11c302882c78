"""Where a fleet's time goes, and how far it drives."""

from typing import Any

from palace_gym.palace.floor import IN_MOVES
from palace_gym.record import codes
from palace_gym.search.distances import UNREACHABLE, find_row
from palace_gym.simulation.engine import Engine
from palace_gym.world.rules import NEVER
from palace_gym.world.state import CAUSES, CHARGING, IDLE, SHARES

_UNDER_WAY = (codes.CLEAR, codes.TURNING, codes.DRIVING, codes.RIDING, codes.ESCORTED)


def time_and_distance(engine: Engine) -> dict[str, Any]:
    clock = engine.state.clock[0]
    causes = engine.state.reasons[CAUSES].tolist()
    shares = clock.shares.tolist()
    total = sum(shares)
    metrics: dict[str, Any] = {
        "utilisation": (total - shares[IDLE] - shares[CHARGING]) / total if total else None,
        **{
            f"share_{name}": steps / total if total else None
            for name, steps in zip(SHARES, shares, strict=True)
        },
    }
    for number, name in enumerate(("empty", "loaded")):
        metrics[f"moves_{name}"] = int(clock.moves[number])
        metrics[f"metres_{name}"] = float(clock.metres[number]) if engine.scenario.has_lengths else None
    metrics["lift_wait_mean"] = causes[codes.AWAITS_LIFT] / int(clock.rides) if clock.rides else None
    metrics["agents_stranded"] = _stranded(engine)
    metrics["waits_by_cause"] = {
        codes.REASONS[cause]: steps for cause, steps in enumerate(causes) if steps and cause not in _UNDER_WAY
    }
    return metrics


def _stranded(engine: Engine) -> int:
    """Those whose charge reaches no charger, by any way that they know of."""
    rules, state, count = engine.rules, engine.state, 0
    if rules.site is None or not rules.site.range:
        return 0
    for agent in state.agents[state.bodies["down_until"] != NEVER]:
        lacks = int(agent.lacks) | IN_MOVES
        count += all(
            engine.distances.hops[find_row(engine.distances, rules.floor, charger, lacks), agent.node]
            > min(agent.charge, UNREACHABLE - 1)
            for charger in rules.site.chargers.tolist()
        )
    return count
