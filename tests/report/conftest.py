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


@pytest.fixture(scope="session")
def awkward_names():
    return ["</script><b>", "=1+1", "$x$"]
