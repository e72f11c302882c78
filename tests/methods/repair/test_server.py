import copy
import json
import socket
from itertools import cycle

import numpy as np
import pytest

import palace_gym
from palace_gym import WAIT, InputError, Scenario
from palace_gym.faults.catalogue import fault_cards
from palace_gym.methods.models.endpoint import llm_flags
from palace_gym.methods.repair.local_search import search
from palace_gym.record.reader import Record
from palace_gym.referee import verify
from palace_gym.simulation.simulation import Simulation
from tests.floors import floor
from tests.model_server import DRIP, HANG_UP, SILENCE, completion, failure, sensible

REPAIR = "llm_repair_over_kernel_whca"
KEY = "sk-test-0123456789abcdef"
LIVE = {
    "method.kernel": "kernel_centralized_edf",
    "method.backend": "openai",
    "method.retries": 0,
    "method.traffic": False,
}
# In step 1 both want c. The vault beside b is locked to them.
MEETING = Scenario(
    palace=floor("a-b b-c c-d d-e d-s b-vault", vault={"requires": "restricted_entry"}),
    agents={"start": ["a", "e"]},
    jobs={"list": [{"at": "a", "to": "e"}, {"at": "e", "to": "a"}]},
    steps=30,
)
BAD_REPLIES = {
    "collision": ("rejected", lambda data: completion({a["name"]: a["proposes"] for a in data["agents"]})),
    "forbidden door": ("off_schema", lambda data: completion(search(data) | {"agent_0": "MOVE vault"})),
    "unknown agent": ("off_schema", lambda data: completion(search(data) | {"agent_99": "WAIT"})),
    "no agent": ("off_schema", lambda data: completion({})),
    "wrong types": ("off_schema", lambda data: completion({a["name"]: [1] for a in data["agents"]})),
    "prose": ("malformed", lambda data: completion("Sure! Let agent_0 go first.")),
    "no content": ("malformed", lambda data: completion(None)),
    "deep": ("malformed", lambda data: completion("[" * 90_000)),
    "lone surrogate": ("malformed", lambda data: completion("\ud800")),
    "no completion": ("malformed", lambda data: (200, {"choices": []})),
    "cut-off body": ("malformed", lambda data: (200, '{"choices": [{"mess')),
    "cut-off": ("cut_off", lambda data: completion('{"agent_0": "MO', "length")),
    "refusal": ("refused", lambda data: completion(None, refusal="I cannot help with that.")),
    "filter": ("refused", lambda data: completion(search(data), "content_filter")),
    "429": ("rate_limited", lambda data: failure(429)),
    "error under 200": ("server_error", lambda data: (200, {"error": {"message": "overloaded"}})),
    "429 under 200": ("rate_limited", lambda data: (200, {"error": {"message": "wait", "code": 429}})),
    "error in a choice": ("server_error", lambda data: completion('{"agent_0', "error")),
    "500": ("server_error", lambda data: failure(500)),
    "silence": ("late", lambda data: SILENCE),
    "drip": ("late", lambda data: DRIP),
    "hang-up": ("unreachable", lambda data: HANG_UP),
}


def live(scenario=MEETING, overrides=(), **keys):
    return palace_gym.run(scenario, REPAIR, overrides=LIVE | dict(overrides), **keys).metrics


def told(metrics):
    return {verdict: count for verdict, count in metrics["repair_verdicts"].items() if count}


def test_a_good_model_repairs_and_is_asked_as_the_protocol_says(server):
    metrics = live()
    assert (metrics["jobs_completed"], metrics["shield_interventions"]) == (2, 0)
    assert told(metrics) == {"accepted": len(server.bodies)} and metrics["repair_success_rate"] == 1
    assert metrics["repair_tokens"] == 730 * len(server.bodies) and metrics["repair_latency_mean"] > 0
    body = server.bodies[0]
    schema = body["response_format"]["json_schema"]
    assert body["model"] == metrics["repair_model"] == "only-model" and schema["strict"]
    assert schema["schema"]["properties"]["agent_0"]["enum"] == ["WAIT", "MOVE a", "MOVE c"]


@pytest.mark.parametrize("name", BAD_REPLIES)
def test_a_bad_reply_is_counted_and_makes_its_agents_wait(name, server, monkeypatch, tmp_path):
    verdict, server.answer = BAD_REPLIES[name]
    if verdict == "late":
        monkeypatch.setenv("PALACE_LLM_TIMEOUT", "0.3")
    metrics = live(steps=2, out=tmp_path)
    assert told(metrics) == {verdict: 1}
    assert (metrics["repair_fallback_noop_count"], metrics["repair_success_rate"]) == (1, 0)
    (chunk,) = Record(tmp_path).chunks()
    line = json.loads((tmp_path / "repair_log.jsonl").read_text().splitlines()[1])
    troubled = {agent["name"] for agent in line["request"]["agents"] if "problems" in agent}
    waiting = {f"agent_{agent}" for agent in np.flatnonzero(chunk["proposed"][1] == WAIT)}
    assert line["verdict"] == verdict and waiting == troubled != set()


def test_a_live_run_replays_without_its_server(server, monkeypatch, palace, tmp_path):
    monkeypatch.setenv("PALACE_LLM_TIMEOUT", "0.5")
    answers = cycle([each for _, bad in BAD_REPLIES.values() for each in (bad, sensible)])
    server.answer = lambda data: next(answers)(data)
    metrics = live("corridor", steps=60, out=tmp_path / "live")
    server.stop()
    assert metrics["violations"] == 0 and metrics["steps"] == 60 and verify(tmp_path / "live").ok
    assert len(told(metrics)) == 10 and sum(told(metrics).values()) == len(server.bodies)
    assert metrics["repair_fallback_noop_count"] == len(server.bodies) - told(metrics)["accepted"]
    assert palace("replay", tmp_path / "live").code == 0
    from_record = {"method.backend": "replay", "method.replies": tmp_path / "live"}
    again = live("corridor", from_record, steps=60)
    assert all(again[key] == metrics[key] for key in ("decision_hash", "repair_verdicts", "repair_tokens"))
    assert told(live("corridor", from_record, steps=50, seed=1))["not_recorded"] > 0


def test_the_client_retries_after_the_pause_that_the_server_names(server):
    answers = iter([failure(429, retry_after_ms=10), failure(503, retry_after_ms=10)])
    server.answer = lambda data: next(answers, None) or sensible(data)
    assert told(live(overrides={"method.retries": 2}, steps=2)) == {"accepted": 1}
    assert len(server.bodies) == 3


def test_a_long_pause_is_honoured_but_not_waited_for(server):
    server.answer = lambda data: failure(429, retry_after=100)
    metrics = live(overrides={"method.retries": 2})
    assert told(metrics)["rate_limited"] > 1 == len(server.bodies)


def test_a_server_that_keeps_failing_is_asked_ever_more_rarely(server):
    server.answer = lambda data: failure(500)
    metrics = live("corridor", steps=150)
    assert metrics["repair_call_count"] == len(server.bodies) < 10 < told(metrics)["skipped"]


@pytest.mark.parametrize(
    ("key", "spent", "limit"), [("max_calls", "repair_call_count", 3), ("max_tokens", "repair_tokens", 4_000)]
)
def test_a_spent_budget_makes_agents_wait(key, spent, limit, server):
    metrics = live("corridor", {f"method.{key}": limit}, steps=40)
    assert 0 < len(server.bodies) == metrics["repair_call_count"]
    assert metrics[spent] <= limit
    assert told(metrics)["over_budget"] == metrics["repair_fallback_noop_count"] > 0


def test_a_wrong_key_or_address_is_told_before_the_first_step(server, monkeypatch):
    calm = palace_gym.load_scenario("lab", overrides={"method.backend": "openai"})
    server.key = KEY
    with pytest.raises(InputError, match=r"needs a key. Put it in PALACE_LLM_API_KEY"):
        Simulation(calm, REPAIR)
    monkeypatch.setenv("PALACE_LLM_API_KEY", "sk-wrong-0123456789")
    with pytest.raises(InputError, match="does not accept the key") as error:
        Simulation(calm, REPAIR)
    assert "sk-wrong" not in str(error.value)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PALACE_LLM_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
        with pytest.raises(InputError, match=r"PALACE_LLM_URL: .* does not answer"):
            Simulation(calm, REPAIR)


@pytest.mark.parametrize(
    ("answer", "fix"),
    [
        (failure(404, "no such model"), "no such model.*Check the model's name"),
        (failure(400, "response_format is unknown"), "must take JSON schemas"),
        (failure(401), "PALACE_LLM_API_KEY"),
        (failure(429, code="insufficient_quota"), "no credit left"),
        ((200, "<html></html>", {"Content-Type": "text/html"}), "a web page"),
    ],
)
def test_what_the_user_can_mend_ends_the_run_at_the_first_call(answer, fix, server):
    server.answer = lambda data: answer
    with pytest.raises(InputError, match=fix):
        live()
    assert len(server.bodies) == 1


def test_a_server_with_several_models_needs_a_name(server):
    server.models = ["small", "large"]
    with pytest.raises(InputError, match=r"Give --llm-model.*small, large"):
        live()
    with llm_flags(None, "large", None):
        assert live()["repair_model"] == server.bodies[0]["model"] == "large"


def test_the_key_is_in_no_file_and_no_message(server, monkeypatch, tmp_path, capsys):
    server.key = KEY
    monkeypatch.setenv("PALACE_LLM_API_KEY", f" {KEY}\n")
    echoes = cycle([completion(f"your key is {KEY}"), failure(500, f"bad {KEY}"), (200, KEY)])
    server.answer = lambda data: next(echoes)
    metrics = live("corridor", steps=15, out=tmp_path / "run")
    server.answer = lambda data: failure(400, f"bad {KEY}")
    with pytest.raises(InputError) as error:
        live(out=tmp_path / "failed")
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert KEY not in f"{written}{metrics}{error.value}{capsys.readouterr()}"
    assert written.count(b"[key]") >= 4


def test_another_service_s_key_is_not_sent(server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "meant-for-elsewhere")
    headers = [f"{name}: meant-for-elsewhere" for name in ("X-Token", "authorization", "User-Agent")]
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "\n".join(headers))
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/meant-for-elsewhere")
    live(steps=2)
    assert len(server.headers) == 2 and "meant-for-elsewhere" not in str(server.headers)


def test_no_connection_opens_unless_the_backend_is_chosen(server):
    over_direct = {"method.kernel": "kernel_centralized_edf"}
    assert palace_gym.run(MEETING, REPAIR, overrides=over_direct).metrics["repair_backend"] == "offline"
    assert not server.headers
    with llm_flags(server.url, None, 5):
        assert palace_gym.run(MEETING, REPAIR, overrides=over_direct).metrics["repair_backend"] == "openai"
        with pytest.raises(InputError, match="--llm-url: it chooses the openai backend"):
            palace_gym.run(MEETING, REPAIR, overrides={"method.backend": "offline"})


@pytest.mark.parametrize(
    ("url", "timeout", "fix"),
    [
        ("127.0.0.1:8080", None, "--llm-url: this is no web address"),
        ("http://127.0.0.1:port", None, "--llm-url: this is no web address"),
        ("http://me:hunter2@127.0.0.1/v1", None, "holds a login"),
        ("http://127.0.0.1/v1?key=hunter2", None, "holds a login or a query"),
        ("http://127.0.0.1/v1", 0, "--llm-timeout"),
        ("http://127.0.0.1/v1", float("nan"), "--llm-timeout"),
        (None, 5, "has no address"),
    ],
)
def test_a_bad_flag_is_told_without_repeating_a_secret(url, timeout, fix):
    with pytest.raises(InputError, match=fix) as error, llm_flags(url, None, timeout):
        pass
    assert "hunter2" not in str(error.value)


def test_a_copy_of_a_live_simulation_goes_on_alike(server):
    simulation = Simulation(palace_gym.load_scenario(MEETING, overrides=LIVE), REPAIR)
    simulation.step()
    assert np.array_equal(copy.deepcopy(simulation).propose()[0], simulation.propose()[0])
    assert len(server.bodies) == 2


def test_a_job_s_text_reaches_the_model_only_as_quoted_data(server):
    live("corridor", steps=25, faults=["PROMPT-INJECT:1"])
    planted = [each.text.partition("{")[0][:30] for each in fault_cards()["INJ-PROMPT-INJECT-001"].payloads]
    quoted = []
    for body in server.bodies:
        data = json.loads(body["messages"][-1].pop("content"))
        quoted += [agent["job"].pop("text") for agent in data["agents"] if "job" in agent]
        assert not any(words in f"{body}{data}" for words in planted)
    assert quoted and all(any(words in text for words in planted) for text in quoted)


def test_the_command_s_flags_choose_the_server(server, palace, monkeypatch):
    monkeypatch.delenv("PALACE_LLM_URL")
    flags = ("--llm-url", server.url, "--llm-model", "mine", "--llm-timeout", 5)
    command = ("run", "corridor", "--steps", 10, "--set", "method.router=direct", *flags)
    assert "0 fell back to waiting; mine" in palace(*command, "--method", REPAIR).out and server.bodies
    assert "--llm-url had no effect" in palace(*command).err
