"""Sweeps of made-up results, whose truth is known."""

import numpy as np
import pytest

from benchmarks.robustness import SHAPES, coverage, false_crossings
from palace_gym.files.yaml_file import Source
from palace_gym.study.analysis.groups import group_rows
from palace_gym.study.analysis.robustness import judge_sweep
from palace_gym.study.output.sweeps import robustness_rows, sweep_verdict
from palace_gym.study.planning.faults import read_faults
from palace_gym.study.planning.runs import Condition

EASE = np.array([1.0, 1.2, 0.8, 1.1, 0.9])  # of each seed


def swept(curves, entry="COMMS-DROP:0..0.9:4", noise=0.0, seeds=5, **of_every_run):
    """`curves` has each method's mean throughput at each intensity. None is a failed run."""
    _, [sweep] = read_faults([entry], Source(""))
    rng = np.random.default_rng(0)
    rows = []
    for point, fault in enumerate(sweep.faults.values()):
        for label, curve in curves.items():
            for seed in range(seeds):
                row = {"scenario": "floor", "label": label, "seed": seed, "status": "failed"} | of_every_run
                if curve[point] is not None:
                    row |= {"status": "ok", "throughput": curve[point] * EASE[seed] + rng.normal(0, noise)}
                rows.append((Condition("floor", 8, fault), row))
    return judge_sweep(sweep, group_rows(rows), ())


def test_straight_curves_give_their_area_half_point_and_crossing():
    found = swept({"fast": [10, 7, 4, 1], "tough": [6, 6, 6, 6]}, noise=0.01)
    tough, fast = robustness_rows([found])
    assert [fast[key] for key in ("area", "half_point")] == pytest.approx([0.55, 0.5], abs=0.002)
    assert 0.49 < fast["half_point_low"] < fast["half_point"] < fast["half_point_high"] < 0.51
    assert [tough[f"half_point{end}"] for end in ("", "_low", "_high")] == [None] * 3
    assert sweep_verdict(found) == (
        "Over COMMS-DROP from 0 to 0.9, tough keeps 100% of the throughput on average, the most observed. "
        "Half is lost by fast at 0.50, and not by tough. tough overtakes fast at 0.40 (0.40 to 0.40)."
    )


def test_a_cliff_may_be_anywhere_between_two_points_however_alike_the_seeds_are():
    [curve] = swept({"a": [10, 10, 1, 1]}).curves
    assert curve.half_point[1:] == pytest.approx((0.3, 0.6), abs=0.002)
    assert curve.area == pytest.approx((0.55, 0.4, 0.7), abs=0.005)


def test_the_area_is_over_the_range_that_was_asked_for():
    [curve] = swept({"a": [10, 4, 3, 2]}, "COMMS-DROP:0.6..1:3").curves
    assert (curve.area.value, curve.half_point.value) == pytest.approx((0.3, 0.5))


def test_methods_can_change_places_twice_and_a_gain_is_told():
    found = swept({"a": [5, 2, 2, 8], "b": [4, 4, 4, 4]}, noise=0.01)
    assert [(one.before, round(one.at.value, 2)) for one in found.crossings] == [("a", 0.1), ("b", 0.7)]
    assert all(one.at.low < one.at.value < one.at.high for one in found.crossings)
    assert "raises the throughput of a (160% at 0.9)" in sweep_verdict(found)


def test_means_that_cross_within_their_noise_are_undecided():
    [crossing] = swept({"a": [10, 8, 6, 4], "b": [7, 6.5, 5, 4.1]}, noise=0.7).crossings
    assert (crossing.is_shown, crossing.at.low) == (False, None)
    assert swept({"a": [10, 8, 6, 4], "twin": [10, 8, 6, 4]}).crossings == []


def test_two_seeds_give_no_intervals():
    [curve] = swept({"a": [10, 7, 4, 1]}, seeds=2).curves
    assert curve.area[1:] == curve.half_point[1:] == (None, None)


def test_what_says_nothing_has_no_curve():
    found = swept({"fragile": [9, 9, 9, None], "idle": [0] * 4, "sound": [2] * 4})
    assert [curve.label for curve in found.ranked] == ["sound"]
    assert "fragile is not ranked: some runs failed" in sweep_verdict(found)
    spared = swept({"a": [2] * 4}, **{"faults_struck.INJ-COMMS-DROP-001": 0})
    assert not spared.ranked and "struck nothing" in sweep_verdict(spared)


@pytest.mark.parametrize("shape", ["straight", "cliff"])
def test_the_intervals_cover_the_truth(shape):
    assert min(coverage(150, SHAPES[shape], 4, 10, 0.02)) >= 0.93


def test_equal_methods_are_rarely_shown_to_cross():
    assert false_crossings(100, 7, 10) <= 0.05
