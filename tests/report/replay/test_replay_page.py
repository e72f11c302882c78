import csv
import io

import numpy as np
import pytest
from PIL import Image

import palace_gym
from palace_gym.palace.graph import Palace
from palace_gym.record import codes
from palace_gym.record.reader import Record
from palace_gym.report.pictures.palette import COLOURS
from palace_gym.report.replay.replay_page import write_replay
from tests.report.replay.watching import DRAWN, point_of

FAULTS = ["DOOR-CLOSE", "ZONE-FREEZE", "DEVICE-FAIL", "AGENT-CRASH", "AGENT-STALL:0.1", "TOKEN-REVOKE"]


@pytest.fixture(scope="module", params=["lab", "warehouse"])
def record(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    palace_gym.run(request.param, "kernel_centralized_edf", steps=150, faults=FAULTS, out=folder)
    write_replay(Record(folder))
    return Record(folder)


def seek(page, step):
    page.fill("#scrub", str(step))
    page.evaluate(DRAWN)


def test_scrubbing_either_way_shows_the_recorded_state(watch, record):
    page, positions = watch(record.folder), list(record.positions())
    done = record.events["step"][record.events["kind"] == codes.JOB_DONE]
    for step in (150, 60, 0, 61):
        seek(page, step)
        nodes = page.evaluate(
            "[...player.run.agents.role].map((_, a) => player.run.at('nodes', a, player.run.step))"
        )
        assert nodes == positions[step].tolist()
        assert page.inner_text("#tally dd >> nth=0") == str((done <= step).sum())
        assert ("DOOR-CLOSE" in page.inner_text("#faults")) == (45 <= step < 90)


def test_it_plays_pauses_and_changes_speed(watch, record):
    page = watch(record.folder)
    page.click("#play")
    page.wait_for_function("() => player.run.step >= 1")
    page.keyboard.press("Space")
    page.evaluate(DRAWN)
    paused = page.inner_text("#clock")
    page.wait_for_timeout(300)
    assert page.inner_text("#clock") == paused
    page.select_option("#speed", "500")
    page.click("#play")
    page.wait_for_function("() => player.run.step === 150 && !player.isPlaying", timeout=15_000)


def test_zooming_keeps_what_is_under_the_pointer(watch, record):
    page = watch(record.folder)
    scale, point = page.evaluate("player.camera.scale"), point_of(page, 0)
    page.mouse.move(*point)
    page.mouse.wheel(0, -300)
    page.wait_for_function("(scale) => player.camera.scale > scale", arg=scale)
    assert point_of(page, 0) == pytest.approx(point, abs=1)


def test_a_click_on_a_held_agent_tells_its_job_its_route_and_why(watch, record):
    (chunk,) = record.chunks()
    after, floor = list(record.positions())[1:], Palace.from_dict(record.scenario["palace"]).floor
    step, agent = next(
        (step, agent)
        for step, agent in np.argwhere((chunk["reasons"] == codes.CAPACITY) & (chunk["claims"] >= 0)).tolist()
        if (after[step] == (node := chunk["proposed"][step, agent])).sum() == floor.capacity[node]
    )
    wanted, job = chunk["proposed"][step, agent], chunk["claims"][step, agent]
    blocker = chunk["blockers"][step, agent]
    assert after[step][blocker] == wanted
    page = watch(record.folder, f"#step={step}")
    page.mouse.click(*point_of(page, agent))
    page.evaluate(DRAWN)
    told = page.inner_text("#inspector")
    assert told.startswith(f"agent_{agent}\n")
    assert "Held: INV-ROUTE-001" in told
    assert f"move to {Palace.from_dict(record.scenario['palace']).ids[wanted]}" in told
    assert page.inner_text(".blocker button >> nth=0") == f"agent_{blocker}"
    assert record.job_name(job) in told
    assert "ROUTE\n" in told


def test_a_carrier_is_painted_where_it_stands_in_its_jobs_colour(watch, record):
    taken = record.events[(record.events["kind"] == codes.JOB_TAKEN)]
    taken = taken[record.jobs["kind"][taken["job"]] == codes.DELIVER][0]
    page = watch(record.folder, f"#step={taken['step']}")
    x, y = point_of(page, int(taken["agent"]))
    around = Image.open(io.BytesIO(page.screenshot())).convert("RGB").crop((x - 6, y - 6, x + 6, y + 6))
    colour = COLOURS[codes.PRIORITIES[record.jobs["priority"][taken["job"]]]]
    assert tuple(bytes.fromhex(colour[1:])) in [pixel for _, pixel in around.getcolors()]


def test_the_lanes_are_the_runs_own_pheromones(watch, record):
    page = watch(record.folder, "#step=100")
    seek(page, 150)
    shown, floor = (
        dict(page.evaluate("[...player.run.lanes()]")),
        Palace.from_dict(record.scenario["palace"]).floor,
    )
    keys = floor.tail.astype(int) * len(floor.capacity) + floor.head
    recorded = record.read_arrays("pheromones.npz")["traversal"]
    assert recorded.max() > 0.2
    assert [shown.get(key, 0) for key in keys.tolist()] == pytest.approx(recorded, abs=2e-3)


def test_every_agent_can_be_inspected_at_every_step(watch, record):
    page = watch(record.folder)
    told = page.evaluate(
        """() => {
            const { run } = player, texts = [];
            for (let step = 0; step <= run.last; step++) {
                run.goTo(step);
                for (let agent = -1; agent < run.team; agent++) {
                    texts.push(...inspect(run, agent).map((part) => part.textContent));
                }
            }
            return [...new Set(texts)].join(" ");
        }"""
    )
    assert "crashed" in told
    assert "undefined" not in told
    assert "NaN" not in told


def test_it_shows_who_waits_for_a_lost_plan(watch, palace, tmp_path):
    def waits(method, fault, **keys):
        keys["overrides"] = {"network.fallback": "wait"}
        return palace_gym.run("lab", method, steps=100, faults=[fault], **keys).metrics["waits_for_plans"]

    lost = waits("kernel_pibt", "COMMS-DROP:0.5", out=tmp_path)
    assert lost > waits("kernel_whca", "COMMS-DROP:0.5") > waits("kernel_pibt", "AGENT-CRASH") == 0
    record = Record(tmp_path)
    waiting = np.argwhere(next(record.chunks())["causes"] == codes.UNPLANNED)
    step, agent = waiting[-1].tolist()
    assert 0.9 * lost < len(waiting) <= lost
    assert "waits for a plan" in palace("explain", tmp_path, "--agent", f"agent_{agent}", "--step", step).out
    write_replay(record)
    assert "It waits for a plan" in watch(tmp_path, f"#step={step}&agent={agent}").inner_text("body")


def test_a_span_of_steps_keeps_what_happened_before_it(watch, palace, tmp_path):
    palace_gym.run("corridor", "kernel_pibt", steps=120, out=tmp_path)
    assert palace("view", tmp_path, "--steps", "200:300").code == 2
    assert palace("view", tmp_path, "--steps", "100:").out.strip() == str(tmp_path / "replay.html")
    page, record = watch(tmp_path), Record(tmp_path)
    done = record.events["step"][record.events["kind"] == codes.JOB_DONE]
    assert page.inner_text("#clock").startswith("step 100")
    assert page.inner_text("#tally dd >> nth=0") == str((done <= 100).sum())
    assert page.evaluate("player.run.at('nodes', 3, 110)") == list(record.positions())[110][3]


def test_awkward_names_stay_text(watch, palace, tmp_path, awkward_names):
    tag, formula, maths = awkward_names
    nodes = [{"id": name, "wing": name, "capacity": 2} for name in awkward_names]
    edges = [{"from": tag, "to": formula}, {"from": formula, "to": maths}]
    jobs = [{"job": name, "at": formula, "to": maths} for name in awkward_names]
    keys = {"palace": {"nodes": nodes, "edges": edges}, "agents": {"count": 1, "start": [tag]}}
    palace_gym.run(palace_gym.Scenario(tag, jobs={"list": jobs}, **keys), "kernel_pibt", out=tmp_path)
    palace("view", tmp_path)
    page = watch(tmp_path, "#step=0&agent=0")
    assert page.inner_text("h1") == f"kernel_pibt on {tag}"
    assert f"at {tag}" in page.inner_text("#inspector")
    assert f"{formula} → {maths}" in page.inner_text("#inspector")
    assert page.inner_text("#inspector .job") in awkward_names
    exported = palace("export", tmp_path, "--format", "jobs").out
    assert not [cell for row in csv.reader(io.StringIO(exported)) for cell in row if cell.startswith("=")]
    assert palace("export", tmp_path, "--format", "gif").code == 0


def test_a_thousand_agents_for_a_thousand_steps_stay_under_10_mb(watch, tmp_path):
    scenario = palace_gym.Scenario(palace={"grid": ["." * 56] * 56}, agents={"count": 1000}, steps=1000)
    palace_gym.run(scenario, "kernel_pibt", out=tmp_path)
    assert write_replay(Record(tmp_path)).stat().st_size < 10e6
    assert watch(tmp_path, "#step=1000").inner_text("#clock") == "step 1,000 / 1,000"
