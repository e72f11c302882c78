"""A smoke test in the machine's own Firefox, by keyboard alone."""

import pytest

import palace_gym
from palace_gym.record.reader import Record
from palace_gym.report.replay.replay_page import write_replay
from tests.sites import random_site

# It runs in the page, and answers once the page has been drawn.
STATE = """const answer = arguments[0];
window.ready.then((player) => requestAnimationFrame(() => requestAnimationFrame(() => {
    const { data } = player.backdrop.getContext("2d").getImageData(0, 0, innerWidth, innerHeight);
    answer({
        step: player.run.step,
        left: player.camera.left,
        colours: new Set(new Uint32Array(data.buffer)).size,
        focus: document.activeElement.ariaLabel ?? document.activeElement.id,
        width: document.documentElement.scrollWidth,
        panel: document.getElementById("inspector").innerText,
    });
})));"""


@pytest.mark.parametrize("width", [1280, 390])
def test_it_draws_steps_pans_and_finds_a_wait(width, firefox, open_in_firefox, tmp_path):
    from marionette_driver.keys import Keys

    def press(*keys, holding=None):
        sequence = firefox.actions.sequence("key", "keyboard")
        if holding:
            sequence.key_down(holding)
        sequence.send_keys(keys).perform()
        firefox.actions.release()
        return firefox.execute_async_script(STATE, sandbox=None)

    palace_gym.run(palace_gym.Scenario(**random_site(0, steps=300)), "kernel_pibt", out=tmp_path / "run")
    write_replay(Record(tmp_path / "run"))
    open_in_firefox(tmp_path / "run/replay.html", width, "#step=0")
    firefox.execute_async_script(STATE, sandbox=None)
    firefox.execute_script("document.getElementById('fit').focus()")
    first = press(Keys.ARROW_RIGHT)
    assert (first["step"], first["width"]) == (1, width)
    assert first["colours"] > 50
    assert press(Keys.ARROW_RIGHT, holding=Keys.SHIFT)["left"] > first["left"]
    for control, key in (("agent", "0"), ("Next wait", " ")):
        assert any(press(Keys.TAB)["focus"] == control for _ in range(8))
        waiting = press(key)
    assert waiting["step"] > 1
    assert waiting["panel"].startswith("agent_0") and "Waiting: " in waiting["panel"]
