"""The report on a desk and a phone: by keyboard alone, through its address, and on paper."""

import pytest

FOCUS = "document.activeElement.innerText || document.activeElement.id"


def tab_to(page, text):
    for _ in range(120):
        page.keyboard.press("Tab")
        if page.evaluate(FOCUS) == text:
            return
    pytest.fail(f"Tab does not reach {text}")


def column(page, number):
    return page.locator(f"#rows tr:not(.wide) td:nth-child({number})").all_inner_texts()


def test_the_keyboard_reaches_all_and_back_undoes_each_choice(page):
    def view():
        pressed = page.locator("[aria-pressed=true]").all_inner_texts()
        return [
            *pressed,
            page.locator("h4:visible").first.inner_text(),
            page.inner_text("#matches"),
            column(page, 5),
        ]

    views = [view()]
    for control, key in (
        ("3 agents", " "),
        ("ZONE-FREEZE:1", "Enter"),
        ("=1+1", "Enter"),
        ("seed", " "),
        (None, " "),
    ):
        if control:
            tab_to(page, control)
        page.keyboard.press(key)
        views.append(view())
    last = ["3 agents", "ZONE-FREEZE:1", "lab, 3 agents, ZONE-FREEZE:1", "3 of 72 runs", ["13", "12", "11"]]
    assert views[-1] == last and page.evaluate(FOCUS) == "seed"
    page.reload()
    while len(views) > 1:
        assert view() == views.pop()
        page.go_back()
    assert [view()] == views


def test_show_more_keeps_the_focus(page):
    page.press("#more", "Enter")
    assert (len(column(page, 1)), page.evaluate(FOCUS)) == (48, "Show more")
    page.keyboard.press("Enter")
    assert len(column(page, 1)) == 72
    assert page.locator("#rows button").nth(48).evaluate("(button) => button === document.activeElement")


def test_runs_sort_by_any_column_and_search_finds_seeds_and_fault_ids(visit, study):
    page = visit(study.folder / "report.html", "#rows=100&sort=-on_time_rate_stat&agents=nonsense")
    rates = [row["on_time_rate_stat"] for row in study.rows]
    in_order = [
        f"{rate:.1%}" for rate in sorted(set(rates) - {None}, reverse=True) for _ in range(rates.count(rate))
    ]
    assert column(page, page.locator("th[data-column]").count()) == in_order + ["–"] * rates.count(None)
    page.get_by_role("button", name="fault ↕").click()
    assert column(page, 4) == sorted(column(page, 4), key=str.lower)
    searches = {"12": 24, "seed 12": 24, "seed 3": 0, "3 agents": 36, "inj-agent-crash-001 Seed=13 _hid": 2}
    for search, count in searches.items():
        page.fill("#search", search)
        assert page.inner_text("#matches") == f"{count} of 72 runs"


def test_axe_finds_nothing_serious_and_all_is_legible(page, serious_findings):
    page.get_by_role("button", name="command").first.press("Enter")
    assert serious_findings(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    boxes = "(all) => all.map((one) => one.getBoundingClientRect().height)"
    assert min(page.locator("figure:visible text").evaluate_all(boxes)) >= 10
    assert max(page.locator("#rows tr:not(.wide)").evaluate_all(boxes)) < 50
    assert page.locator("main [title]").count() == 0  # nothing needs hovering


def test_printing_drops_no_column(visit, study):
    page = visit(study.folder / "report.html")
    headings = page.locator("thead th:visible:not(.control)").count()
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 560, "height": 780})  # less than A4 within wide margins
    assert page.locator("thead th:visible").count() == headings
    assert max(page.locator("table").evaluate_all("(all) => all.map((one) => one.offsetWidth)")) <= 560


@pytest.mark.parametrize("width", [1280, 390])
def test_it_works_in_firefox(width, firefox, open_in_firefox, study):
    from marionette_driver.keys import Keys

    def press(*keys):
        firefox.actions.sequence("key", "keyboard").send_keys(keys).perform()
        return firefox.execute_script("return document.body.innerText")

    open_in_firefox(study.folder / "report.html", width)
    firefox.execute_script("document.querySelector('.choice button').focus()")
    text = press(" ", *[Keys.TAB] * 3, " ")
    assert "lab, 3 agents, AGENT-CRASH:1" in text and "lab, 8 agents, no fault" not in text
    assert "3 of 72 runs" in press(*[Keys.TAB] * 3, Keys.ENTER)
    assert firefox.execute_script("return document.documentElement.scrollWidth") <= width
