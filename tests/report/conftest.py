import gc
import shutil
import socket

import pytest

from benchmarks.chromium import find_chromium, launch


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not find_chromium():
        pytest.skip("no Chromium is on PATH. Install it, or name one in PALACE_CHROMIUM.")
    with playwright.sync_playwright() as driver, launch(driver) as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page logs anything, or asks for anything but itself."""
    complaints = []
    with browser.new_context(viewport={"width": 1200, "height": 760}, offline=True) as context:

        def open_page(path, link=""):
            page = context.new_page()
            page.on("console", lambda message: complaints.append(message.text))
            page.on("pageerror", lambda error: complaints.append(str(error)))
            page.on("request", lambda ask: ask.is_navigation_request() or complaints.append(ask.url))
            page.goto(f"{path.as_uri()}{link}")
            return page

        yield open_page
    assert not complaints


@pytest.fixture
def serious_findings():
    """Of axe-core, on a page in Chromium."""
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()

    def findings(page):
        found = axe.run(page).response["violations"]
        return [
            (each["id"], each["nodes"][0]["html"])
            for each in found
            if each["impact"] in ("serious", "critical")
        ]

    return findings


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    driver = pytest.importorskip("marionette_driver.marionette")
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("no Firefox is on PATH.")
    with socket.create_server(("127.0.0.1", 0)) as vacant:
        port = vacant.getsockname()[1]
    log = str(tmp_path_factory.mktemp("firefox") / "log")
    offline = {"network.dns.disabled": True}
    browser = driver.Marionette(bin=program, port=port, headless=True, gecko_log=log, prefs=offline)
    browser.start_session()
    browser.set_window_rect(width=1400, height=1000)
    yield browser
    browser.cleanup()
    browser.instance = None
    gc.collect()  # its profile cannot remove itself once Python is shutting down


@pytest.fixture
def open_in_firefox(firefox, tmp_path):
    """In a frame, since no window of Firefox is as narrow as a phone."""

    def open_page(path, width, link=""):
        frame = f'<iframe src="{path.as_uri()}{link}" width="{width}" height="780"></iframe>'
        (tmp_path / "frame.html").write_text(frame)
        firefox.navigate((tmp_path / "frame.html").as_uri())
        firefox.switch_to_frame(0)

    return open_page


@pytest.fixture(scope="session")
def awkward_names():
    return ["</script><b>", "=1+1", "$x$"]
