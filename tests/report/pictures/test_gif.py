import numpy as np
import pytest
from PIL import Image, ImageSequence

import palace_gym
from palace_gym.report.pictures.floor_picture import CAPTION_PIXELS
from palace_gym.report.pictures.palette import COLOURS


def test_a_carrier_crosses_the_picture_as_it_crossed_the_floor(palace, tmp_path):
    jobs = {"list": [{"at": "0,0", "to": "9,0", "priority": "STAT"}]}
    scenario = palace_gym.Scenario(
        palace={"grid": ["." * 10]}, agents={"start": ["0,0"], "count": 1}, jobs=jobs
    )
    palace_gym.run(scenario, "kernel_pibt", out=tmp_path)
    assert palace("export", tmp_path, "--format", "gif").out.strip() == str(tmp_path / "replay.gif")
    across = []
    with Image.open(tmp_path / "replay.gif") as gif:
        for frame in ImageSequence.Iterator(gif):
            pixels = np.asarray(frame.convert("RGB"), int)[CAPTION_PIXELS:]
            is_carrier = abs(pixels - list(bytes.fromhex(COLOURS["STAT"][1:]))).max(axis=2) < 12
            across += [np.nonzero(is_carrier)[1].mean()] if is_carrier.any() else []
    assert len(across) == 9 * 3
    assert np.diff(across) == pytest.approx(48 / 3, abs=1)


def test_a_long_run_is_thinned_and_says_so(palace, tmp_path, monkeypatch):
    monkeypatch.setattr("palace_gym.report.pictures.gif.MOST_FRAMES", 10)
    palace_gym.run("lab", "kernel_pibt", steps=50, faults=["DOOR-CLOSE:1"], out=tmp_path / "run")
    outcome = palace("export", tmp_path / "run", "--format", "gif", "--out", tmp_path / "lab.gif")
    assert "one step in 5" in outcome.err
    with Image.open(tmp_path / "lab.gif") as gif:
        assert gif.n_frames == 11
