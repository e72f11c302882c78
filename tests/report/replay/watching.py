"""Driving the replay page."""

DRAWN = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
DESK, PHONE = {"width": 1280, "height": 780}, {"width": 390, "height": 780}


def when_ready(page):
    page.evaluate("ready.then((player) => { window.player = player; })")
    page.evaluate(DRAWN)
    return page


def point_of(page, agent):
    x, y = page.evaluate(
        """(agent) => {
            const { run, camera, time } = player, [x, y] = run.place(agent, time);
            return [(x - camera.left) * camera.scale, (y - camera.top) * camera.scale];
        }""",
        agent,
    )
    stage = page.locator("#stage").bounding_box()
    return stage["x"] + x, stage["y"] + y
