"""A run's metrics, for reading."""

from typing import Any

from palace_gym.cli.output.console import print_table
from palace_gym.counting import counted
from palace_gym.record.codes import KINDS
from palace_gym.world.state import SHARES

_SHARES = [f"share_{name}" for name in SHARES]


def print_summary(metrics: dict[str, Any]) -> None:
    size = f"{counted(metrics['agents'], 'agent')}, {counted(metrics['steps'], 'step')}"
    print("{method} on {scenario}, seed {seed}:".format(**metrics), size, end="\n\n")
    rows = _one_shot(metrics) if "solved" in metrics else _work(metrics)
    rows += [
        ("violations", _by_invariant(metrics["violations_by_invariant"])),
        ("shield holds", _by_invariant(metrics["holds_by_invariant"])),
    ]
    if metrics["share_charging"] or metrics["lift_wait_mean"] is not None or metrics["metres_loaded"]:
        rows += _site(metrics)
    if metrics["recovery_steps"]:
        rows.append(("recovery steps", f"{metrics['recovery_steps']:,}"))
    if (is_back := metrics["throughput_recovered"]) is not None:
        back = "{time_to_recover:,} steps after the fault" if is_back else "not before the run ended"
        rows.append(("throughput back", back.format(**metrics)))
    if "drawer_visits" in metrics:
        rows.append(("drawer visits", _visits(metrics)))
    if "belief_trips" in metrics:
        rows.append(("fleet memory", _beliefs(metrics)))
    if metrics.get("messages_sent"):
        rows.append(("messages", "{messages_sent:,} sent, {messages_lost:,} lost".format(**metrics)))
    if metrics.get("waits_for_plans"):
        rows.append(("waits for plans", f"{metrics['waits_for_plans']:,}, as none had reached the agent"))
    if "repair_fallback_noop_count" in metrics:
        repairs = (
            "{repair_request_count:,} asked, {repair_fallback_noop_count:,} fell back to waiting".format(
                **metrics
            )
        )
        rows.append(
            ("repairs", f"{repairs}; {metrics['repair_model'] or 'offline search, no language model'}")
        )
    rows += [("decision hash", metrics["decision_hash"][:16]), ("CPU", f"{metrics['cpu_seconds']:.2f} s")]
    print_table(rows)


def _one_shot(metrics: dict[str, Any]) -> list[tuple[str, str]]:
    if not metrics["solved"]:
        return [("solved", "no"), ("lower bound", f"{metrics['lower_bound']:,}")]
    cost = metrics["sum_of_costs"]
    bound = metrics["lower_bound"]
    ratio = f", {cost / bound:.2f} × the lower bound of {bound:,}" if bound else ""
    return [("solved", "yes"), ("sum of costs", f"{cost:,}{ratio}"), ("makespan", f"{metrics['makespan']:,}")]


def _work(metrics: dict[str, Any]) -> list[tuple[str, str]]:
    kinds = [f"{count:,} {kind}" for kind in KINDS if (count := metrics[f"jobs_completed_{kind}"])]
    jobs = "{jobs_completed:,} of {jobs_released:,}".format(**metrics)
    rows = [("jobs completed", f"{jobs} ({', '.join(kinds)})" if len(kinds) > 1 else jobs)]
    if metrics["throughput"] is not None:
        rows.append(("throughput", f"{metrics['throughput']:.3f} jobs a step"))
    served = [name for name in ("stat", "urgent", "routine") if metrics[f"on_time_rate_{name}"] is not None]
    if served:
        rows.append(("service time", _service(metrics, "")))
    return rows + [(f"  {name.upper()}", _service(metrics, f"_{name}")) for name in served if len(served) > 1]


def _service(metrics: dict[str, Any], suffix: str) -> str:
    on_time = f"{metrics[f'on_time_rate{suffix}']:.0%} on time"
    mean = metrics[f"service_time_mean{suffix}"]
    minutes = metrics.get(f"service_minutes_mean{suffix}")
    if mean is None:
        return on_time
    in_minutes = "" if minutes is None else f" ({minutes:.1f} min)"
    return f"mean {mean:.1f} steps{in_minutes}, p95 {metrics[f'service_time_p95{suffix}']:.0f}; {on_time}"


def _site(metrics: dict[str, Any]) -> list[tuple[str, str]]:
    shares = {key.removeprefix("share_"): share for key, share in metrics.items() if key in _SHARES}
    rows = [("the fleet's time", ", ".join(f"{share:.0%} {name}" for name, share in shares.items() if share))]
    if metrics["metres_loaded"] is not None:
        rows.append(
            ("distance", "{metres_loaded:,.0f} m loaded, {metres_empty:,.0f} m empty".format(**metrics))
        )
    if metrics["lift_wait_mean"] is not None:
        rows.append(("wait for a lift", "mean {lift_wait_mean:.1f} steps".format(**metrics)))
    if metrics["agents_stranded"]:
        rows.append(("agents stranded", "{agents_stranded:,}".format(**metrics)))
    return rows


def _visits(metrics: dict[str, Any]) -> str:
    parts = [f"{metrics['drawer_visits']:,}"]
    if metrics["visits_per_answer"] is not None:
        parts.append(f"{metrics['visits_per_answer']:.1f} for each answer")
    if metrics["planted_drawers"]:
        parts.append("{planted_visits:,} to the {planted_drawers:,} planted drawers".format(**metrics))
    return "; ".join(parts)


def _beliefs(metrics: dict[str, Any]) -> str:
    parts = ["{reports_sent:,} reports; {belief_trips:,} trips on a belief, {belief_trips_in_vain:,} in vain"]
    if metrics["liars_distrusted"] is not None:
        parts.append("{liars_distrusted:.0%} of liars distrusted")
    if metrics["honest_distrusted"]:
        parts.append("{honest_distrusted:.1%} of honest agents distrusted")
    return "; ".join(parts).format(**metrics)


def _by_invariant(counts: dict[str, int]) -> str:
    parts = ", ".join(f"{name} {count:,}" for name, count in counts.items() if count)
    return f"{sum(counts.values()):,} ({parts})" if parts else "0"
