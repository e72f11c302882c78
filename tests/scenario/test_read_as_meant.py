"""Input is read as its writer meant it, or refused by name."""

import re

import networkx as nx
import pytest

from palace_gym import InputError, Palace, Scenario, load_scenario
from palace_gym.scenario.overrides import parse_settings
from palace_gym.scenario.survey import survey
from tests.floors import floor

FLOOR = """step_seconds: 60
palace: {nodes: [{id: a}, {id: Baño}], edges: [{from: a, to: Baño}]}
jobs: {file: log.csv}
"""


@pytest.fixture
def load(tmp_path):
    def load_log(log, *settings):
        (tmp_path / "log.csv").write_bytes(log if isinstance(log, bytes) else log.encode())
        (tmp_path / "a.yaml").write_text(FLOOR, "utf-8")
        return load_scenario(tmp_path / "a.yaml", overrides=parse_settings(f"jobs.{s}" for s in settings))

    return load_log


def log_of(times):
    return "released,at\n" + "".join(f"{time},a\n" for time in times)


@pytest.mark.parametrize(
    ("times", "settings", "steps"),
    [
        (["202603020800", "202603020930", "202603031400"], [], [0, 90, 1800]),
        (["20260331", "20260401"], [], [0, 1440]),
        (["5", "20260401"], [], [5, 20260401]),
        (["3/14/26 11:50 PM", "3/15/26", "3/15/26 12:10:30 AM"], [], [0, 10, 20]),
        (["26-03-02 08:00", "26-03-03 08:00"], ["time_format=%y-%m-%d %H:%M"], [0, 1440]),
        (["260302", "260303"], ["time_format=%y%m%d", "origin=2026-03-01"], [1440, 2880]),
        (["2026-03-29 01:50 CET", "2026-03-29 03:10 CEST"], [], [0, 20]),
        (["29/03/26 01:50 CET", "29/03/26 03:10 CEST"], ["time_format=%d/%m/%y %H:%M %Z"], [0, 20]),
        (["2026-03-29 01:50", "2026-03-29 03:10"], ["timezone=Europe/Berlin"], [0, 20]),
        (["2026-03-29 03:10"], ["timezone=Europe/Berlin", "origin=2026-03-29 01:00"], [70]),
        (["2026-11-01 01:50 CDT", "2026-11-01 01:10 CST"], ["timezone=America/Chicago"], [0, 20]),
    ],
)
def test_times_become_the_steps_that_were_meant(load, times, settings, steps):
    assert [job.released for job in load(log_of(times), *settings).jobs[0].list] == steps


@pytest.mark.parametrize(
    ("times", "settings", "message"),
    [
        (["26-03-02 08:00", "26-03-03 14:00"], [], "line 2: .* ambiguous.*jobs.time_format"),
        (["2026-03-02"], ["time_format=%d/%m/%y"], "line 2: .* does not fit"),
        (["08:00"], ["time_format=%H:%M"], "jobs.time_format: it has no day"),
        (["2026-03-02", "1900-01-01"], [], "^[^(]*line 3: .* on 1900-01-01"),
        (["9999-12-31", "2026-03-02"], [], "^[^(]*line 2: .* on 9999-12-31"),
        (["2026-03-02", "2025-03-03", "2026-03-04"], [], "^[^(]*line 3: .* on 2025-03-03"),
        (["2026-03-02 08:00 CET", "2026-03-02 09:00"], [], "line 3: .*jobs.timezone"),
        (["2026-10-25 02:30"], ["timezone=Europe/Berlin"], r"line 2: .*\+0200 or \+0100"),
        (["2026-03-29 02:30"], ["timezone=Europe/Berlin"], "line 2: .*skipped"),
        (["0"], ["timezone=Europe/Berln"], "jobs.timezone: .*Did you mean 'Europe/Berlin'"),
        (["0"], ["encoding=zip"], "jobs.encoding: unknown encoding"),
    ],
)
def test_doubtful_times_and_settings_are_refused(load, times, settings, message):
    with pytest.raises(InputError, match=message):
        load(log_of(times), *settings)


def test_a_placeholder_deadline_does_not_become_step_0(load):
    with pytest.raises(InputError, match="line 2: deadline is before"):
        load("released,at,deadline\n2026-03-02,a,1900-01-01\n")


@pytest.mark.parametrize("encoding", ["windows-1252", "cp850", "utf-16le"])
def test_another_encoding_is_read_once_it_is_named(load, encoding):
    log = "released,at\r\n0,Baño\r\n".encode(encoding)
    with pytest.raises(InputError, match=r"line \d: .*jobs.encoding"):
        load(log)
    assert load(log, f"encoding={encoding}").jobs[0].list[0].at == "Baño"


def test_two_inch_marks_swallow_no_row_and_a_note_may_have_lines(load):
    with pytest.raises(InputError, match="line 2: a double quote"):
        load('released,at,note\n1,a,"5 tube\n2,a,tube 6"\n')
    assert len(load('released,at,note\n1,a,"cold,\nsmall, red, round"\n2,a,6" tube\n').jobs[0].list) == 2


def test_the_duration_of_a_delivery_is_spent_as_dwell(load):
    scenario = load("released,at,to,duration\n0,a,Baño,600\n")
    assert scenario.rules.demand.listed["dropoff_dwell"].tolist() == [600]


def test_unread_columns_are_named_with_the_nearest_key(load):
    [notice] = load("released,at,Urgency,Dedline,Note\n0,a,STAT,9,x\n").notices
    assert "'Urgency' (did you mean 'priority'?), 'Dedline' (did you mean 'deadline'?), 'Note'." in notice
    assert not load("released,at,Urgency\n0,a,STAT\n", "columns={priority: Urgency}").notices


def test_unread_attributes_are_named_with_the_nearest_key(tmp_path):
    graph = nx.path_graph(3)
    graph.nodes[0]["capacty"] = 4
    graph.edges[0, 1]["weight"] = 9
    with pytest.warns(UserWarning) as warned:
        palace = Palace.from_networkx(graph)
    nx.write_graphml(graph, tmp_path / "a.graphml")
    for nodes, edges in ([str(w.message) for w in warned], load_scenario(tmp_path / "a.graphml").notices):
        assert "'capacty' (did you mean 'capacity'?)" in nodes
        assert "'weight' (did you mean 'steps'?)" in edges
    nx.write_graphml(palace.to_networkx(), tmp_path / "a.graphml")
    assert not load_scenario(tmp_path / "a.graphml").notices


def test_a_listed_job_without_a_destination_is_a_visit():
    scenario = Scenario(palace=floor("a-b"), jobs={"list": [{"at": "a"}, {"at": "a", "to": "b"}]})
    assert [job.kind for job in scenario.jobs[0].list] == ["visit", "deliver"]


@pytest.mark.parametrize("beyond", ["c-d", "c-d d-e"])
def test_no_way_back_does_not_depend_on_which_side_is_larger(beyond):
    scenario = Scenario(palace=floor(f"a-b b>c {beyond}"), agents={"start": ["a"]})
    [text] = [finding.text for finding in survey(scenario) if finding.topic == "no way back"]
    assert text.startswith("for role runner: c; d")


def test_a_route_over_the_limit_is_refused_at_load():
    nodes = [{"id": number} for number in (3, 0, 1, 2, 4, 5, 6, 7)]
    chain = [{"from": number, "to": number + 1, "steps": 10_000} for number in range(7)]
    with pytest.raises(InputError, match=re.escape("70,000 moves on a route is over the limit")):
        Scenario(palace={"nodes": nodes, "edges": chain})


def test_a_set_resolves_as_its_sorted_list():
    def resolved(collect):
        names = collect(f"{x},0" for x in range(9))
        keys = {"jobs": {"at": names}, "agents": {"start": names}, "method": {"liked": {"places": names}}}
        return Scenario(palace={"grid": ["." * 9]}, **keys).to_dict()

    assert resolved(set) == resolved(frozenset) == resolved(sorted)


def test_a_place_in_another_letter_case_is_suggested(load):
    with pytest.raises(InputError, match="Did you mean 'Baño'"):
        load("released,at\n0,BAÑO\n")


def test_a_cell_lists_a_jobs_stops(load):
    [job] = load('released,at,stops\n0,a,"[a, Baño, a]"\n').jobs[0].list
    assert job.stops == ("a", "Baño", "a")


def test_a_fault_is_added_to_faults_that_were_set():
    settings = {"faults": [{"id": "AGENT-STALL"}]}
    scenario = load_scenario("corridor", faults=["AGENT-CRASH"], overrides=settings)
    assert [fault.name for fault in scenario.faults] == ["AGENT-STALL", "AGENT-CRASH"]


def test_a_fault_may_be_written_as_the_flag_takes_it():
    [fault] = Scenario(palace={"grid": [".."]}, faults=["COMMS-DROP:0.25"]).faults
    assert (fault.name, fault.intensity) == ("COMMS-DROP", 0.25)


def test_steps_may_have_an_exponent(load):
    assert [job.released for job in load(log_of(["0E+00", "1.25e3", "7"])).jobs[0].list] == [0, 1250, 7]
    assert Scenario(palace={"grid": [".."]}, steps="1e4").steps == 10_000


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (log_of([1, "n/a", 3]), "line 3: released is 'n/a', but the log's other times are steps"),
        (log_of([1, "1.25e1", 3]), "line 3, released: it must be a valid integer"),
        ("When,Ward\n1,a\n", "and has When, Ward. Say which it is in `jobs.columns`"),
    ],
)
def test_a_bad_log_is_told_what_is_wrong(load, log, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(log)


def test_rows_for_two_maps_are_not_run_on_the_first(tmp_path):
    (tmp_path / "a.map").write_text("...\n")
    (tmp_path / "a.scen").write_text("0 a.map 3 1 0 0 1 0 1\n0 b.map 3 1 2 0 0 0 2\n")
    with pytest.raises(InputError, match="line 2: this row is for the map 'b"):
        load_scenario(tmp_path / "a.scen")


def test_a_league_problem_may_count_with_a_point_but_not_twice(tmp_path):
    for name, text in {"m": "...", "a": "2\n0\n1", "t": "1\n2"}.items():
        (tmp_path / name).write_text(text)
    keys = '"mapFile": "m", "agentFile": "a", "taskFile": "t", "version": "2024 LoRR", "teamSize": 2.0'
    (tmp_path / "a.json").write_text(f"{{{keys}}}")
    assert load_scenario(tmp_path / "a.json").agents == 2
    (tmp_path / "a.json").write_text(f'{{{keys}, "teamSize": 1}}')
    with pytest.raises(InputError, match="'teamSize' comes twice"):
        load_scenario(tmp_path / "a.json")


def test_a_format_is_a_number():
    assert Scenario(palace={"grid": [".."]}, format="1.0").spec.format == 1
    with pytest.raises(InputError, match="format: it must be a whole number"):
        Scenario(palace={"grid": [".."]}, format=None)
