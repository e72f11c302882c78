import pytest

from tests.report.replay.watching import DESK, when_ready


@pytest.fixture
def watch(visit):
    def open_replay(folder, link="#step=0", size=DESK):
        page = visit(folder / "replay.html", link)
        page.set_viewport_size(size)
        return when_ready(page)

    return open_replay
