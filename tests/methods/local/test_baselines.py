from palace_gym import Scenario
from palace_gym.simulation.simulation import Simulation

JOBS = [{"at": "20,0", "priority": "STAT"}, {"at": "3,0"}]
LINE = Scenario(palace={"grid": ["." * 21]}, agents={"start": ["10,0"]}, jobs={"list": JOBS})


def place_after_six_steps(method, seed=0):
    simulation = Simulation(LINE, method, seed)
    for _ in range(6):
        simulation.step()
    assert simulation.network_metrics()["messages_sent"] == 0
    return int(simulation.engine.view().places[0])


def test_nearest_takes_the_nearest_job_however_urgent_another_is():
    assert place_after_six_steps("baseline_nearest") == 4


def test_random_draws_a_job_by_the_seed_and_keeps_to_it():
    assert {place_after_six_steps("baseline_random", seed) for seed in range(8)} == {4, 16}
