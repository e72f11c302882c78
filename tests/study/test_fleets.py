import numpy as np

from palace_gym.study.verdicts import fleet_range, fleet_verdict

WOBBLE = np.array([-1, 1, -0.5, 0.5, 0, 0, -1, 1])


def question_of(findings_of, **rates):
    """Each method's mean on-time rate with 4, 8, 12 and 16 agents, give or take two points."""
    tables = {
        (size, "none"): {label: own[number] + 0.02 * WOBBLE for label, own in rates.items()}
        for number, size in enumerate((4, 8, 12, 16))
    }
    (question,) = findings_of(tables, "on_time_rate_stat").fleets
    return question


def test_the_answer_is_the_smallest_fleet_whose_whole_interval_is_on_time(findings_of):
    question = question_of(findings_of, poor=(0.3, 0.5, 0.7, 0.8), good=(0.6, 0.955, 0.98, 0.98))
    assert [(sizing.label, fleet_range(sizing, question)) for sizing in question.sizings] == [
        ("good", "8 to 12"),
        ("poor", "none tried"),
    ]
    verdict = fleet_verdict(question)
    assert "is 12 agents, with good: 98.0% on time (95% interval 96." in verdict
    assert "As few as 8 might do" in verdict


def test_no_fleet_is_named_when_none_is_enough(findings_of):
    verdict = fleet_verdict(question_of(findings_of, poor=(0.3, 0.5, 0.8, 0.7)))
    assert verdict.startswith("No fleet tried, up to 16 agents")
    assert "nearest is 12 agents" in verdict


def test_a_larger_fleet_that_jams_is_pointed_out(findings_of):
    verdict = fleet_verdict(question_of(findings_of, jams=(0.98, 0.98, 0.98, 0.6)))
    assert "smallest tried" in verdict
    assert "With 16 agents it falls short again" in verdict


def test_a_size_with_failed_runs_is_never_the_answer(findings_of):
    tables = {(4, "none"): {"a": [1, 1, 1, 1, np.nan]}, (8, "none"): {"a": [1] * 5}}
    assert findings_of(tables, "on_time_rate_stat").fleets[0].sizings[0].enough == 8
