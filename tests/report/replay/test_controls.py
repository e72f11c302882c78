"""A building's replay by keyboard alone and by touch, its address, and what axe-core makes of it."""

import itertools

import numpy as np
import pytest

import palace_gym
from palace_gym.errors import MethodError
from palace_gym.record import codes
from palace_gym.record.reader import Record
from palace_gym.report.replay.replay_page import write_replay
from tests.report.replay.watching import DESK, DRAWN, PHONE, point_of, when_ready
from tests.sites import random_site

at_both_sizes = pytest.mark.parametrize("size", [DESK, PHONE], ids=["desk", "phone"])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    palace_gym.run(palace_gym.Scenario(**random_site(0, steps=300)), "kernel_pibt", out=folder)
    write_replay(Record(folder))
    return folder


@pytest.fixture(scope="module")
def ride(site):
    """The step and agent at which a wait for the lift begins, with a load."""
    (chunk,) = Record(site).chunks()
    waits = chunk["causes"] == codes.AWAITS_LIFT
    begins = waits[1:] & ~waits[:-1] & (chunk["claims"][1:] == codes.NONE)
    step, agent = np.argwhere(begins)[0].tolist()
    return step + 1, agent


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    page.evaluate(DRAWN)


def tab_to(page, selector):
    for _ in range(40):
        press(page, "Tab")
        if has_focus(page, selector):
            return
    pytest.fail(f"Tab never reaches {selector}")


def has_focus(page, selector):
    return page.evaluate("(selector) => document.activeElement.matches(selector)", selector)


def view_of(page):
    return page.evaluate("[player.run.step, player.chosen, ...player.camera.centre, player.camera.scale]")


def use_the_keyboard(page, site):
    waits = np.isin(next(Record(site).chunks())["causes"][:, 0], (codes.BEHIND, codes.AWAITS_LIFT))
    tab_to(page, "#agent")
    press(page, "0")
    tab_to(page, "[aria-label='Next wait']")
    for _ in range(20):
        press(page, "Space")
        if waits[view_of(page)[0]]:
            break
    assert waits[view_of(page)[0]] and "Waiting: " in page.inner_text("#inspector")
    assert has_focus(page, "[aria-label='Next wait']") and not page.evaluate("player.isPlaying")
    step, _, x, y, scale = view_of(page)
    press(page, "ArrowRight", "Shift+ArrowRight", "Shift+ArrowDown", "+")
    assert view_of(page) == pytest.approx([step + 1, 0, x + 80 / scale, y + 80 / scale, 1.5 * scale])


@at_both_sizes
def test_the_keyboard_alone_does_it_all(size, site, watch):
    use_the_keyboard(watch(site, size=size), site)


def test_a_button_in_the_panel_keeps_the_focus_as_the_run_goes_on(site, watch, ride):
    page = watch(site, f"#step={ride[0]}")
    tab_to(page, f"#inspector [data-agent='{ride[1]}']:not([data-step])")
    page.evaluate("player.refresh('panels')")
    press(page, "Shift")
    assert has_focus(page, "#inspector button")
    press(page, "Enter")
    assert view_of(page)[1] == ride[1] and has_focus(page, "#inspector")


@at_both_sizes
def test_axe_finds_nothing_serious_and_nothing_overflows(size, site, watch, ride, serious_findings):
    for link in ("#step=40", "#step={}&agent={}".format(*ride)):
        page = watch(site, link, size)
        assert serious_findings(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
        assert page.is_visible("#back") and page.is_visible("#forward")


def test_fingers_pinch_and_tap_and_a_button_waits_to_be_let_go(site, browser, ride):
    with browser.new_context(viewport=PHONE, has_touch=True, is_mobile=True) as context:
        page = context.new_page()
        page.goto(f"{(site / 'replay.html').as_uri()}#step={ride[0]}")
        session = context.new_cdp_session(when_ready(page))

        def touch(kind, *points):
            fingers = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(points)]
            session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
            page.evaluate(DRAWN)

        button = page.locator("#inspector button").last
        button.scroll_into_view_if_needed()
        box = button.bounding_box()
        touch("Start", (box["x"] + 9, box["y"] + 9))
        assert view_of(page)[1] == -1
        touch("Cancel")
        page.touchscreen.tap(*point_of(page, ride[1]))
        assert page.is_visible("#tip") and page.inner_text("#tip").startswith("agent_")
        scale = view_of(page)[-1]
        touch("Start", (150, 250), (200, 250))
        touch("Move", (150, 250), (300, 250))
        touch("End")
        assert view_of(page)[-1] == pytest.approx(3 * scale)


def test_the_address_follows_the_view_and_back_restores_it(site, watch):
    page = watch(site, "#step=20")
    press(page, "+", "Shift+ArrowLeft", "ArrowRight")
    before = view_of(page)
    page.fill("#agent", "1")
    page.click("[aria-label='Next wait']")
    page.evaluate(DRAWN)
    after = view_of(page)
    assert after[0] > before[0] == 21
    assert view_of(watch(site, f"#{page.url.split('#')[1]}")) == pytest.approx(after, abs=0.01)
    page.go_back()
    page.go_back()
    page.wait_for_function("() => player.chosen === -1 && player.run.step === 21")
    assert view_of(page) == pytest.approx(before, abs=0.01)


def test_the_view_follows_an_agent_through_a_lift_that_its_route_names(site, watch, ride):
    step, agent = ride
    page = watch(site, f"#step={step}&agent={agent}&follow=1", PHONE)
    route = page.inner_text("#inspector section:has(h3:text('Route'))")
    assert "→ lift L" in route and "~" not in route
    for later in (step + 10, step + 30):
        page.fill("#scrub", str(later))
        page.evaluate(DRAWN)
        assert abs(point_of(page, agent)[0] - PHONE["width"] / 2) <= PHONE["width"] / 6 + 1


def test_a_slow_move_is_drawn_at_an_even_pace(watch, tmp_path):
    palace = {"nodes": [{"id": "a"}, {"id": "b"}], "edges": [{"from": "a", "to": "b", "length": 4}]}
    keys = {"motion": {"spacing": 4}, "agents": {"start": ["a"]}, "jobs": {"list": [{"at": "b"}]}}
    palace_gym.run(palace_gym.Scenario(palace=palace, **keys), "kernel_pibt", out=tmp_path)
    write_replay(Record(tmp_path))
    places = np.array(watch(tmp_path).evaluate("[0, 1, 2.5, 4].map((time) => player.run.place(0, time))"))
    gone = np.linalg.norm(places - places[0], axis=1)
    assert gone / gone[-1] == pytest.approx([0, 0.25, 0.625, 1])


@at_both_sizes
def test_no_name_covers_another_and_a_tip_at_the_edge_stays_whole(size, site, watch):
    page = watch(site, size=size)
    labels = page.evaluate("player.run.labels.placed")
    assert {"G, G", "U, U", "lift L0"} <= {label["text"] for label in labels}
    for a, b in itertools.combinations(labels, 2):
        assert (
            abs(a["x"] - b["x"]) >= a["across"] + b["across"] or abs(a["y"] - b["y"]) >= a["down"] + b["down"]
        )
    stage = page.locator("#stage").bounding_box()
    page.evaluate("(right) => player.pan(right, 0)", stage["width"] - 4 - point_of(page, 0)[0])
    page.mouse.move(*point_of(page, 0))
    tip = page.locator("#tip").bounding_box()
    assert tip["width"] > 45 and tip["x"] + tip["width"] <= stage["width"]


def test_places_are_told_in_the_words_of_their_author(watch, tmp_path):
    lane = {"nodes": [{"id": "a"}, {"id": "b"}], "edges": [{"from": "a", "to": "b", "steps": 6}]}
    keys = {"agents": {"start": ["a"]}, "jobs": {"list": [{"at": "b"}]}}
    palace_gym.run(palace_gym.Scenario(palace=lane, **keys), "kernel_pibt", out=tmp_path)
    write_replay(Record(tmp_path))
    page = watch(tmp_path, "#step=3&agent=0")
    page.mouse.move(*point_of(page, 0))
    assert page.inner_text("#tip") == "agent_0\nbetween a and b"
    assert "runner, between a and b" in page.inner_text("#inspector")
    assert "~" not in page.inner_text("#inspector section:has(h3:text('Route'))")


def test_a_failed_runs_page_names_no_folder_of_its_author(watch, tmp_path):
    class Failing(palace_gym.Method):
        def propose(self, view):
            raise FileNotFoundError(tmp_path / "my notes" / "weights.npz")

    (tmp_path / "mine.yaml").write_text("palace: {grid: ['...']}\nagents: {count: 1}")
    with pytest.raises(MethodError):
        palace_gym.run(str(tmp_path / "mine.yaml"), Failing(), out=tmp_path / "run")
    text = write_replay(Record(tmp_path / "run")).read_text()
    assert not any(folder in text for folder in (tmp_path.name, "my notes", "report/replay"))
    assert "weights.npz (test_controls.py, line" in watch(tmp_path / "run").inner_text("#inspector")
