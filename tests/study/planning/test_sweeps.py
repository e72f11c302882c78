import pytest

from palace_gym.errors import InputError
from palace_gym.files.yaml_file import Source
from palace_gym.study.planning.faults import read_faults, short_fault


def read(*entries):
    conditions, sweeps = read_faults(entries, Source(""))
    return list(map(short_fault, conditions)), sweeps


def test_a_sweep_has_even_intensities_with_its_ends_and_shares_the_runs_without_a_fault():
    conditions, [sweep] = read("none", "comms-drop:0..0.9:4", "COMMS-DROP:0.3")
    assert conditions == ["none", "COMMS-DROP:0.3", "COMMS-DROP:0.6", "COMMS-DROP:0.9"]
    assert (sweep.name, list(sweep.faults)) == ("INJ-COMMS-DROP-001", [0, 0.3, 0.6, 0.9])


def test_a_second_range_refines_the_first():
    _, [sweep] = read("COMMS-DROP:0.5..1:2", "COMMS-DROP:0.6..0.7:2")
    assert (list(sweep.faults), sweep.first) == ([0, 0.5, 0.6, 0.7, 1], 0.5)


def test_other_faults_and_a_window_stay_as_they_are_at_each_intensity():
    conditions, _ = read([{"id": "AGENT-STALL", "intensity": "0..1:2", "end": 9}, "AGENT-CRASH"])
    assert conditions == ["AGENT-STALL:0 end=9+AGENT-CRASH", "AGENT-STALL:1 end=9+AGENT-CRASH"]


@pytest.mark.parametrize(
    ("entry", "fix"),
    [
        ("COMMS-DROP:0..1", "FIRST..LAST:COUNT"),
        ("COMMS-DROP:0..0.9:0.3", "FIRST..LAST:COUNT"),
        ("COMMS-DROP:0..90:4", "within 0 and 1"),
        ("COMMS-DROP:1..0:4", "rise"),
        ("COMMS-DROP:0..1:1", "from 2 to 101"),
        ("COMMS-DROP:0..1:999999999", "from 2 to 101"),
        ("COMMS-DROP:0..0.0001:9", "0.0001 apart"),
        ("COMMS-DROP:0..1:3+REPLAY:0..1:3", "its own entry"),
        ("COMMS-DORP:0..1:3", "COMMS-DROP"),
    ],
)
def test_a_bad_sweep_is_refused_with_its_fix(entry, fix):
    with pytest.raises(InputError, match=fix):
        read(entry)


def test_two_faults_that_are_swept_beside_each_other_make_two_curves():
    _, sweeps = read("COMMS-DROP:0..0.9:2+AGENT-STALL", "COMMS-DROP+AGENT-STALL:0..0.5:2")
    found = {short_fault(sweep.name): list(sweep.faults) for sweep in sweeps}
    assert found == {"COMMS-DROP+AGENT-STALL": [0, 0.9], "AGENT-STALL+COMMS-DROP": [0, 0.5]}
