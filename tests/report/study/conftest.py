import pytest

import palace_gym


@pytest.fixture(scope="session")
def study(tmp_path_factory, awkward_names):
    methods = [{"id": "kernel_pibt", "label": label} for label in (*awkward_names, "_hidden")]
    methods[1]["id"] = "kernel_centralized_edf"
    return palace_gym.bench(
        scenarios="lab",
        methods=methods,
        faults=["AGENT-CRASH:0..1:2", "ZONE-FREEZE:1"],
        agents=[3, 8],
        seeds="11..13",
        steps=120,
        record=True,
        headroom=False,
        workers=1,
        out=tmp_path_factory.mktemp("pages") / "study",
    )


@pytest.fixture(params=[1280, 390])
def page(request, visit, study):
    page = visit(study.folder / "report.html")
    page.set_viewport_size({"width": request.param, "height": 780})
    return page
