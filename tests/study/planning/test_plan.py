import shlex
from pathlib import Path
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import palace_gym
from palace_gym.errors import InputError
from palace_gym.methods.built_in import BUILT_IN
from palace_gym.study.planning import plan as planning
from palace_gym.study.planning.commands import study_command
from palace_gym.study.planning.plan import Plan, check_study
from palace_gym.study.planning.spec import load_study

STUDY = """\
format: 1
scenarios: ["floors/*.map"]
methods:
  - kernel_pibt
  - {id: kernel_whca, label: w20, set: {horizon: 20}}
  - {id: kernel_whca, sweep: {horizon: [5, 10]}}
faults: [none, "AGENT-STALL:0.2+DOOR-CLOSE"]
agents: 2,3
seeds: 2
"""


@pytest.fixture
def study():
    Path("work [1]/floors").mkdir(parents=True)
    for name, row in (("a", "....."), ("b", "..@..")):
        Path(f"work [1]/floors/{name}.map").write_text(f".....\n{row}\n.....\n")
    path = Path("work [1]/study.yaml")
    path.write_text(STUDY)
    return path


def keys_of(study=None, **flags):
    return [run.request.key for run in Plan(load_study(study, flags)).runs]


def test_a_study_is_the_product_of_its_keys(study):
    plan = Plan(load_study(study, {}))
    labels = ["kernel_pibt", "w20", "kernel_whca horizon=5", "kernel_whca horizon=10"]
    assert [variant.label for variant in plan.variants] == labels
    assert len({run.request.key for run in plan.runs}) == 2 * 4 * 2 * 2 * 2
    assert "64 runs, of 4 methods under 8 conditions" in check_study(study)


def test_flags_replace_the_files_keys(study):
    plan = Plan(load_study(study, {"methods": "kernel_pibt", "seeds": 1, "faults": "none", "agents": "4"}))
    assert [(run.condition.agents, run.label) for run in plan.runs] == [(4, "kernel_pibt")] * 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_is_the_same_study(study, encoding):
    clean = keys_of(study)
    study.write_bytes(STUDY.replace("\n", "  \r\n").encode(encoding))
    assert keys_of(study) == clean


@pytest.mark.parametrize("seeds", ["100..102", range(100, 103)])
def test_seeds_may_begin_anywhere(study, seeds):
    runs = Plan(load_study(study, {"seeds": seeds})).runs
    assert [run.request.seed for run in runs[:4]] == [100, 101, 102, 100]
    assert "--seed 102" in runs[2].command


def test_another_model_shares_no_key_of_a_method_that_asks_it(monkeypatch):
    asker = {"id": "llm_repair_over_kernel_whca", "set": {"backend": "openai"}}
    flags = {"scenarios": "corridor", "methods": ["kernel_pibt", asker], "seeds": 1}
    monkeypatch.setenv("PALACE_LLM_URL", "http://127.0.0.1:1/v1")  # a plan calls no server
    monkeypatch.setenv("PALACE_LLM_MODEL", "small")
    before = keys_of(**flags)
    monkeypatch.setenv("PALACE_LLM_API_KEY", "made-up")
    assert keys_of(**flags) == before
    monkeypatch.setenv("PALACE_LLM_MODEL", "large")
    assert [old == new for old, new in zip(before, keys_of(**flags), strict=True)] == [True, False]


def test_the_order_of_a_set_is_no_part_of_a_key():
    def keys(members):
        class Picky(palace_gym.Kernel):
            favourites = (set(members),)

        palace_gym.register_method("picky", Picky)
        return keys_of(scenarios="corridor", methods="picky", seeds=1)

    assert list({0, 8}) != list({8, 0})  # they share a slot, so the first in comes first
    assert keys([0, 8]) == keys([8, 0]) != keys([0, 16])


def test_the_tour_takes_every_built_in_method():
    plan = Plan(load_study("tour", {"seeds": 1}))
    assert [variant.method for variant in plan.variants] == list(BUILT_IN)
    assert "none" in plan.faults
    assert len(plan.faults) > 1


def test_a_changed_map_changes_the_keys_of_its_runs_only(study):
    before = keys_of(study)
    Path("work [1]/floors/b.map").write_text(".....\n.@...\n.....\n")
    assert [old == new for old, new in zip(before, keys_of(study), strict=True)] == [True] * 32 + [False] * 32


def test_another_version_shares_no_key(study, monkeypatch):
    before = keys_of(study)
    monkeypatch.setattr(planning, "installation", lambda: "palace-gym 9.9")
    assert not set(before) & set(keys_of(study))


def test_a_change_in_what_a_plugin_imports_changes_its_methods_keys():
    Path("tuning_of_mine.py").write_text("HORIZON = 5\n")
    Path("mine.py").write_text(
        "import palace_gym, tuning_of_mine\n"
        "palace_gym.register_method('mine', lambda: palace_gym.Kernel(horizon=tuning_of_mine.HORIZON))\n"
    )
    flags = {"scenarios": "corridor", "methods": "kernel_pibt,mine", "plugins": "mine.py", "seeds": 1}
    before = keys_of(**flags)
    Path("tuning_of_mine.py").write_text("HORIZON = 6\n")
    assert [old == new for old, new in zip(before, keys_of(**flags), strict=True)] == [True, False]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds: 2", "seed: 2", "line 9, seed: unknown key 'seed'. Did you mean 'seeds'?"),
        ("seeds: 2", "seeds: 0", "line 9"),
        ("seeds: 2", "seeds: 9..3", "100..109"),
        ("seeds: 2", "max_seeds: 20", "it limits `--seeds auto`"),
        ("seeds: 2", "margin: 5", "line 9, margin"),
        ("seeds: 2", "seeds: 100000", "over the limit"),
        ("{horizon: [5, 10]}", str({key: list(range(30)) for key in "abcdefgh"}), "over the limit"),
        ("seeds: 2", "metric: thruput", "Did you mean 'throughput'?"),
        ("seeds: 2", "baseline: w2", "Did you mean 'w20'?"),
        ("seeds: 2", "set: {method.horizn: 3}", "No method of this study has it"),
        ("seeds: 2", "on-time: 0.9\non_time: 0.8", "line 9, on-time: it means the same"),
        ("{horizon: 20}", "{agents.count: 4}", "replaces its agents.count"),
        ("format: 1", "format: 2", "Upgrade"),
        ("*.map", "*.scen", "no file matches"),
        ("- kernel_pibt", "- kernel_pbit", "Did you mean 'kernel_pibt'?"),
        ("label: w20", "label: kernel_pibt", "twice"),
        ("DOOR-CLOSE", "DOOR-CLOS", "Did you mean 'INJ-DOOR-CLOSE-001'?"),
        ("agents: 2,3", "agents: 2,300", "300"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(palace, study, old, new, message):
    study.write_text(STUDY.replace(old, new))
    outcome = palace("bench", study, "--out", "out")
    assert (outcome.code, Path("out").exists()) == (2, False)
    assert message in outcome.err


def test_a_changed_scenario_is_not_averaged_with_its_original():
    changed = palace_gym.load_scenario("corridor", overrides={"shield.mode": "monitor"})
    with pytest.raises(InputError, match="2 are named 'corridor'"):
        keys_of(scenarios=["corridor", changed], methods="kernel_pibt")


def test_one_shot_problems_do_not_take_the_name_of_another_scenario():
    Path("corridor.map").write_text("....\n....\n")
    Path("a.scen").write_text("version 1\n0\tcorridor.map\t4\t2\t0\t0\t3\t1\t4\n")
    plan = Plan(load_study(None, {"scenarios": "corridor,a.scen", "methods": "kernel_pibt"}))
    assert [series.condition.scenario for series in plan.series] == ["corridor", "a.scen"]


@pytest.mark.parametrize("setting", ["{jobs: {file: log.csv}}", "{jobs: [{file: log.csv}]}"])
def test_a_path_in_a_setting_is_relative_to_the_studys_file(study, setting):
    study.with_name("log.csv").write_text('released,at\n7,"4,2"\n')
    study.write_text(f"{STUDY}set: {setting}\n")
    assert '"at": "4,2"' in Plan(load_study(study, {})).runs[0].request.scenario


def test_what_no_flag_can_say_is_repeated_in_python():
    fault = {"id": "COMMS-DROP", "start": 5}
    assert study_command(None, {"faults": fault}, "out") == f"palace_gym.bench(faults={fault}, out='out')"


def test_the_repeat_command_switches_off_what_the_file_switches_on(study, palace, monkeypatch):
    study.write_text(f"{STUDY}resample: true\nablate: true\nrecord: true\nheadroom: false\n")
    flags = {"resample": False, "ablate": False, "record": False, "headroom": True}
    run_study = Mock(side_effect=palace_gym.InputError("far enough"))
    monkeypatch.setattr("palace_gym.study.bench.run_study", run_study)
    palace(*shlex.split(study_command(str(study), flags, "out"))[1:])
    assert run_study.call_args.args[0].spec.model_dump(include=set(flags)) == flags
    assert "plugins=[]" in study_command(str(study), {"plugins": []}, "out")


def test_a_folder_of_other_results_is_left_alone(palace):
    Path("results.csv").write_text("mine")
    outcome = palace("bench", "--scenarios", "corridor", "--methods", "kernel_pibt", "--out", ".")
    assert (outcome.code, Path("results.csv").read_text()) == (2, "mine")


@settings(max_examples=60)
@given(
    st.integers(0, len(STUDY)),
    st.integers(0, 12),
    st.sampled_from(["", "[", "{}", "[]", ": ", "~", "-1", "*", "\n"]),
)
def test_a_mutated_study_is_a_plan_or_our_own_error(study, start, length, text):
    study.write_text(STUDY[:start] + text + STUDY[start + length :])
    try:
        assert Plan(load_study(study, {"seeds": 1})).runs
    except InputError as error:
        assert str(error)


@pytest.mark.parametrize("method", [palace_gym.Kernel, palace_gym.Kernel()])
def test_a_method_object_is_told_how_to_join_a_study(method):
    with pytest.raises(InputError, match="register_method"):
        keys_of(methods=[method])
