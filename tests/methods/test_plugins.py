import os
import pickle
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest

import palace_gym
from palace_gym.conformance import assert_conforms
from palace_gym.methods import plugins, registry
from palace_gym.methods.plugins import load_plugin
from palace_gym.record.reader import Record

EXAMPLE = Path(__file__).parents[2] / "examples" / "my_method.py"
IMPORTS = "from palace_gym import Kernel, Method, Proposal, register_method\n"
MINE = IMPORTS + "\n@register_method('mine')\nclass Mine(Kernel):\n    def propose(self, view):\n"


@pytest.fixture(autouse=True)
def own_registrations():
    with patch.dict(plugins.registrations), patch.object(sys, "path", list(sys.path)):
        yield
    plugins.installed_methods.cache_clear()


def test_the_example_is_listed_runs_and_conforms(palace):
    assert "my_method" in [
        entry["id"] for entry in palace("list", "methods", "--plugin", EXAMPLE, "--json").json
    ]
    flags = ("--plugin", EXAMPLE, "--method", "my_method", "--steps", 150, "--json")
    usual, tuned = (
        palace("run", "lab", *flags, *more).json for more in ((), ("--set", "method.sidestep=0.2"))
    )
    assert usual["jobs_completed"] > 20 and usual["decision_hash"] != tuned["decision_hash"]
    assert_conforms("my_method", plugin=EXAMPLE)


class Downhill(palace_gym.Router):
    def route(self, view, trips):
        return [
            min([*view.neighbours(agent), place], key=lambda node: view.distance(agent, node, target))
            for agent, (place, target) in enumerate(zip(trips.places, trips.targets, strict=True))
        ]


class NewestFirst(palace_gym.Scheduler):
    def urgency(self, view):
        return [job["released"] for job in view.jobs]


class FirstFit(palace_gym.Allocator):
    def assign(self, view, queue):
        claims = [-1] * len(view.agents)
        for job in queue:
            free = (agent for agent, me in enumerate(view.agents) if claims[agent] < 0 and not me["carrying"])
            if (
                agent := next((agent for agent in free if view.distance_to_job(agent, job) < np.inf), None)
            ) is not None:
                claims[agent] = job
        return claims


@pytest.mark.parametrize("part", [Downhill, NewestFirst, FirstFit()])
def test_one_stage_in_plain_python_is_a_method(part):
    palace_gym.register_method("mine", part)
    mine, usual = (palace_gym.run("palace-small", id, steps=40).metrics for id in ("mine", "kernel_whca"))
    assert mine["jobs_completed"] > 0 and mine["decision_hash"] != usual["decision_hash"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero"),
        ("__import__('sys').exit(0)", "SystemExit"),
        ("None", "`propose` returned NoneType"),
        ("Proposal([0])", "there are 8 agents"),
        ("Proposal(view.places + 1000)", "which is no node or action"),
        ("Proposal(view.places, [10**6] * 8)", "which is no job's slot"),
    ],
)
def test_a_method_that_fails_is_named_and_the_record_survives(body, cause, tmp_path, palace):
    plugin, run = tmp_path / "mine.py", tmp_path / "run"
    plugin.write_text(f"{MINE}        return super().propose(view) if view.step < 12 else {body}\n")
    outcome = palace("run", "lab", "--plugin", plugin, "--method", "mine", "--out", run)
    assert outcome.code == 1 and "Traceback" not in outcome.err
    assert "method 'mine' failed at step 12" in outcome.err and cause in outcome.err
    assert Record(run).steps == 12 and cause in Record(run).manifest["error"]
    assert palace("verify", run).code == palace("replay", run).code == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "there is no such file"),
        ("x = 1\ndef f(:\n", "mine.py, line 2: SyntaxError"),
        (f"{MINE}        pass\nimport no_such_package\n", "mine.py, line 7: ModuleNotFoundError"),
        ("x = 1\n", "it registers no method"),
        (
            IMPORTS + "register_method('kernel_whca', Kernel)",
            "line 2: register_method: 'kernel_whca' is a built-in",
        ),
        (
            IMPORTS + "@register_method\nclass Mine(Method): pass",
            "is no id",
        ),
        (
            IMPORTS + "register_method('mine', 3)",
            "3 is no method",
        ),
        (
            IMPORTS + "register_method('mine', Kernel, card={'budget': {}})",
            "Did you mean 'budgets'?",
        ),
    ],
)
def test_a_bad_plugin_is_refused_and_registers_nothing(text, message, tmp_path, palace):
    if text:
        (tmp_path / "mine.py").write_text(text)
    outcome = palace("list", "methods", "--plugin", tmp_path / "mine.py")
    assert outcome.code == 2 and message in outcome.err
    assert "mine" not in registry.known_methods()


def test_a_plugin_loads_once_imports_its_neighbours_and_pickles(tmp_path, capsys):
    (tmp_path / "beside_mine.py").write_text("print('loading')")
    for name in ("json.py", "other.py"):
        (tmp_path / name).write_text(f"import beside_mine\nprint('running')\n{MINE}        pass\n")
    load_plugin(tmp_path / "json.py")
    load_plugin(tmp_path / "." / "json.py")
    assert capsys.readouterr() == ("", "loading\nrunning\n")
    assert type(pickle.loads(pickle.dumps(registry.create_method("mine", {})))).__name__ == "Mine"
    with pytest.raises(palace_gym.InputError, match=r"json\.py has already registered 'mine'"):
        load_plugin(tmp_path / "other.py")


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A package as an installer leaves it, with one method that loads and one that does not."""
    (tmp_path / "acme_methods.py").write_text(
        'from palace_gym import Kernel\n\ndef build(ageing: int = 50):\n    """Acme\'s."""\n'
        '    return Kernel(router="pibt", ageing=ageing)\n'
    )
    (about := tmp_path / "acme-1.0.dist-info").mkdir()
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: acme\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text(
        "[palace_gym.methods]\nacme = acme_methods:build\nrusty = acme_gone:build\n"
    )
    sys.path.append(str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    plugins.installed_methods.cache_clear()


def test_an_installed_package_adds_a_method(installed, palace):
    listed = palace("list", "methods", "--json")
    assert {entry["id"]: entry["description"] for entry in listed.json}["acme"] == "Acme's."
    assert palace("run", "lab", "--method", "acme", "--steps", 60, "--set", "method.ageing=9", "--json").json[
        "jobs_completed"
    ]
    (outcome,) = palace("conform", "acme", "--contract", "determinism", "--json").json
    assert outcome["status"] == "pass" and "in a new process" in outcome["message"]


def test_a_broken_package_harms_only_its_own_method(installed, palace):
    assert "Mend or uninstall the package acme" in palace("list", "methods").err
    assert palace("run", "lab", "--method", "rusty").code == 2
    assert palace("run", "lab", "--steps", 5).code == 0


class Idler(palace_gym.LocalMethod):
    def propose(self, view):
        return palace_gym.Intents([-1] * len(view.agents))


@pytest.mark.parametrize("given", [Idler, Idler(), lambda: Idler(), "an entry point"])
def test_a_local_method_takes_the_keys_of_traffic_control_however_it_is_registered(given, monkeypatch):
    if isinstance(given, str):
        monkeypatch.setattr(
            plugins, "entry_points", lambda group: [SimpleNamespace(name="idler", load=lambda: Idler)]
        )
        plugins.installed_methods.cache_clear()
    else:
        palace_gym.register_method("idler", given)
    stage = registry.create_method("idler", {"traffic": "false", "jam_patience": "7"}).traffic_stage
    assert (stage.traffic, stage.jam_patience) == (False, 7)


def test_a_function_that_builds_a_central_method_gets_its_own_keys():
    palace_gym.register_method("passes_on", lambda **more: palace_gym.Kernel(**more))
    assert not registry.create_method("passes_on", {"traffic": "false"}).traffic_stage.traffic
    palace_gym.register_method("takes_none", lambda: palace_gym.Kernel())
    with pytest.raises(palace_gym.InputError, match="traffic"):
        registry.create_method("takes_none", {"traffic": "false"})


@pytest.mark.parametrize("kind", [Idler, Downhill, FirstFit, NewestFirst])
def test_plain_names_are_left_to_a_plugins_own_attributes(kind):
    names = ("order", "candidates", "patience", "turns", "causes")
    palace_gym.register_method("bare", kind)
    palace_gym.register_method("mine", type("Mine", (kind,), dict.fromkeys(names, "its own")))
    options = {"steps": 20, "overrides": {"method.traffic": True}}
    bare, mine = (palace_gym.run("palace-small", id, **options).metrics for id in ("bare", "mine"))
    assert mine["decision_hash"] == bare["decision_hash"]
