import json
import shutil
from dataclasses import replace
from itertools import count

import pytest

import palace_gym
from palace_gym import InputError
from palace_gym.study.evolution.generations import EvolutionOptions, evolve

GROUPS = "group_evolving_experience_sharing"
SMALL = EvolutionOptions(generations=3, population=5, keep=2, seeds=2, test_seeds=0)
FILES = ("checkpoint.json", "mutation_log.jsonl", "genome.yaml")


@pytest.fixture(scope="module")
def scenario():
    return palace_gym.load_scenario("warehouse", steps=40)


@pytest.fixture(scope="module")
def unbroken(scenario, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    evolve(scenario, folder, SMALL)
    return folder


def log_of(folder):
    return [json.loads(line) for line in (folder / "mutation_log.jsonl").read_text().splitlines()]


def contents(folder):
    return [(folder / name).read_bytes() for name in FILES]


def genes_of(line):
    return line["genome"]["claims"] | {
        f"zones.{zone}": weight for zone, weight in line["genome"]["zones"].items()
    }


def test_every_genome_is_scored_by_real_runs(scenario, unbroken):
    log = log_of(unbroken)
    assert len(log) == 15 and len({line["fitness"] for line in log}) > 5
    for line in log[-5:]:
        runs = [
            palace_gym.run(scenario, GROUPS, s, overrides={"method.genome": line["genome"]})
            for s in line["seeds"]
        ]
        assert [run.metrics["throughput"] for run in runs] == line["scores"]
    seeds = {seed for line in log for seed in line["seeds"]}
    assert len(seeds) == 6 and min(seeds) >= 1_000_000


def test_the_best_live_on_and_the_rest_descend_from_them(unbroken):
    log, inherited_from = log_of(unbroken), set()
    for number in (1, 2):
        before, now = ([line for line in log if line["generation"] == n] for n in (number - 1, number))
        kept = {line["id"]: genes_of(line) for line in before if line["kept"]}
        assert min(each["fitness"] for each in before[:2]) >= max(each["fitness"] for each in before[2:])
        assert {line["id"]: genes_of(line) for line in now if line["id"] in kept} == kept and len(kept) == 2
        for child in (line for line in now if line["id"] not in kept):
            assert set(child["parents"]) == set(kept) and child["mutations"]
            for name, value in genes_of(child).items():
                inherited, mutated = child["mutations"].get(name, (value, value))
                sources = [id for id in child["parents"] if kept[id].get(name, 0) == inherited]
                assert sources and mutated == value
                inherited_from |= {child["parents"].index(sources[0])} if len(sources) == 1 else set()
    assert inherited_from == {0, 1}


def test_a_resumed_evolution_equals_an_unbroken_one(scenario, unbroken, tmp_path, monkeypatch):
    runs = count(1)

    def impatient(*arguments):
        if next(runs) == 15:  # in the middle of the second generation
            raise KeyboardInterrupt
        return palace_gym.run(*arguments)

    monkeypatch.setattr("palace_gym.study.evolution.scoring.run", impatient)
    with pytest.raises(KeyboardInterrupt):
        evolve(scenario, tmp_path, SMALL)
    assert len(log_of(tmp_path)) == 5
    evolve(scenario, tmp_path, replace(SMALL, generations=2))
    evolve(scenario, tmp_path, SMALL)
    assert contents(tmp_path) == contents(unbroken)
    (tmp_path / "genome.yaml").unlink()
    evolve(scenario, tmp_path, SMALL)
    assert contents(tmp_path) == contents(unbroken)


def test_workers_change_nothing(scenario, unbroken, tmp_path):
    evolve(scenario, tmp_path, replace(SMALL, workers=2))
    assert contents(tmp_path) == contents(unbroken)


def test_the_evolved_genome_beats_the_first_on_unseen_seeds(tmp_path):
    scenario = palace_gym.load_scenario("palace-small", steps=150)
    evolved = evolve(
        scenario, tmp_path, EvolutionOptions(generations=4, population=8, keep=2, seeds=1, test_seeds=8)
    )
    assert evolved.change.verdict == "better"
    saved = {"method.genome": str(tmp_path / "genome.yaml")}
    runs = [
        palace_gym.run(scenario, GROUPS, seed, overrides=saved).metrics["throughput"] for seed in range(8)
    ]
    assert sum(runs) / 8 == pytest.approx(evolved.change.evolved)


def test_what_got_worse_is_said(palace, tmp_path):
    sizes = ("--generations", 2, "--population", 6, "--seeds", 1, "--test-seeds", 6, "--workers", 1)
    command = (
        "evolve",
        "warehouse",
        "--steps",
        80,
        "--metric",
        "jobs_completed:min",
        *sizes,
        "--out",
        tmp_path,
    )
    assert "Worse than before: throughput" in palace(*command).out
    effect = palace(*command, "--json").json["side_effects"][0]
    assert (effect["metric"], effect["verdict"]) == ("throughput", "worse")
    assert effect["difference"]["high"] < 0


@pytest.mark.parametrize("name", FILES[1:])
def test_an_edited_file_gives_way_only_to_force(scenario, unbroken, tmp_path, name):
    shutil.copytree(unbroken, tmp_path / "copy")
    edited = tmp_path / "copy" / name
    edited.write_text("# mine\n")
    with pytest.raises(InputError, match="--force"):
        evolve(scenario, edited.parent, SMALL)
    assert edited.read_text() == "# mine\n"
    evolve(scenario, edited.parent, replace(SMALL, force=True))
    assert contents(edited.parent) == contents(unbroken)


def test_a_metric_that_should_be_low_is_ranked_so(scenario, tmp_path):
    evolve(scenario, tmp_path, replace(SMALL, generations=1, metric="jobs_unfinished"))
    fitness = [line["fitness"] for line in log_of(tmp_path)]
    assert fitness == sorted(fitness) and fitness[0] < fitness[-1]


def test_another_evolution_s_folder_is_left_whole(scenario, unbroken, tmp_path):
    before = contents(unbroken)
    with pytest.raises(InputError, match="began with --seed 0"):
        evolve(scenario, unbroken, replace(SMALL, seed=1))
    with pytest.raises(InputError, match="another scenario"):
        evolve(palace_gym.load_scenario(scenario, steps=41), unbroken, SMALL)
    assert contents(unbroken) == before
    for damaged in (before[0][:-40], before[0].replace(b'"0.0"', b'"0.9"'), b"[1]"):
        (tmp_path / "checkpoint.json").write_bytes(damaged)
        with pytest.raises(InputError, match="truncated or altered"):
            evolve(scenario, tmp_path, SMALL)


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        ({"keep": 5}, "--keep 5: give a number from 1 to 4"),
        ({"generations": 0}, "--generations 0"),
        ({"metric": "thruput"}, "Did you mean 'throughput'"),
        ({"metric": "cpu_seconds"}, "differs from run to run"),
        ({"metric": "makespan"}, "unknown figure of this scenario"),
        ({"metric": "time_to_detect:min"}, "no genome has one"),
    ],
)
def test_a_bad_flag_is_told(changes, told, scenario, tmp_path):
    with pytest.raises(InputError, match=told):
        evolve(scenario, tmp_path, replace(SMALL, **{"seeds": 1} | changes))


def test_the_command_saves_a_genome_that_run_takes(palace, tmp_path):
    flags = ("lab", "--steps", 60, "--json")
    sizes = ("--generations", 1, "--population", 2, "--seeds", 1, "--test-seeds", 1, "--workers", 1)
    evolved = palace("evolve", *flags, *sizes, "--out", tmp_path).json
    run = palace("run", *flags, "--method", GROUPS, "--set", f"method.genome={evolved['genome']}").json
    assert run["throughput"] == evolved["evolved"] > 0
