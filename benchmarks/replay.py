"""The size of a replay of 1,000 agents × 1,000 steps, and how smoothly Chromium plays it without a GPU.

python -m benchmarks.replay [SCENARIO]...
"""

import sys
import tempfile
import time

import numpy as np
from playwright.sync_api import sync_playwright

import palace_gym
from benchmarks.chromium import launch
from palace_gym.record.reader import Record
from palace_gym.report.replay.replay_page import write_replay

SPEEDS = (5, 30)  # steps a second
SECONDS = 5

_FRAME_TIMES = """(seconds) => new Promise((done) => {
    const times = [];
    const tick = (now) => {
        times.push(now);
        if (now - times[0] < seconds * 1000) requestAnimationFrame(tick);
        else done(times);
    };
    requestAnimationFrame(tick);
})"""


def measure(browser, scenario: str) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        browser.new_page(viewport={"width": 1280, "height": 780}) as page,
    ):
        palace_gym.run(scenario, "kernel_pibt", agents=1000, steps=1000, out=folder)
        path = write_replay(Record(folder))
        began = time.perf_counter()
        page.goto(f"{path.as_uri()}#step=400")
        page.evaluate("ready.then(() => null)")
        print(f"{scenario}: {path.stat().st_size / 1e6:.1f} MB, ready in {time.perf_counter() - began:.1f} s")
        processes = browser.new_browser_cdp_session()

        def cpu_seconds() -> float:
            return sum(one["cpuTime"] for one in processes.send("SystemInfo.getProcessInfo")["processInfo"])

        page.click("#play")
        for speed in SPEEDS:
            page.select_option("#speed", str(speed))
            used = cpu_seconds()
            gaps = np.diff(page.evaluate(_FRAME_TIMES, SECONDS))
            print(
                f"  {speed} steps/s: {1000 / gaps.mean():.0f} frames/s, "
                f"p95 frame {np.percentile(gaps, 95):.0f} ms, "
                f"{1000 * (cpu_seconds() - used) / len(gaps):.1f} ms of CPU a frame"
            )


def main() -> None:
    with sync_playwright() as driver, launch(driver) as browser:
        for scenario in sys.argv[1:] or ["palace-large"]:
            measure(browser, scenario)


if __name__ == "__main__":
    main()
