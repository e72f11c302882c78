"""The ways in which real servers, gateways and proxies differ from the plain protocol."""

import html
import json
import socket
import time
from email.utils import formatdate
from urllib.parse import quote

import pytest

import palace_gym
from palace_gym import WAIT, InputError, Method, Proposal, Scenario
from palace_gym.methods.models.language_model import LanguageModel
from palace_gym.methods.models.redaction import without_key
from palace_gym.methods.models.responses import read_pause
from tests.floors import floor
from tests.model_server import SILENCE, ModelServer, completion, failure

LINE = Scenario(palace=floor("a-b"), agents={"start": ["a"]}, jobs={"list": [{"at": "a", "to": "b"}]})
YES = completion({"go": "yes"})
KEY = 'k3y/with+odd="signs"\\&<more>'


class Asker(Method):
    def __init__(self, data=None, **options):
        self.model, self.data = LanguageModel(**{"retries": 0} | options), data

    def reset(self, setting):
        self.model.begin(setting)

    def propose(self, view):
        self.model.ask("Go?", self.data, {"go": ["yes", "no"]})
        return Proposal([WAIT])

    def metrics(self):
        return self.model.metrics() | {"draw": self.setting.rng.random()}

    def attachments(self):
        return self.model.attachments()


def ask(server, *answers, steps=None, seed=0, out=None, **options):
    """The server gives these answers in turn, and then says yes."""
    left = iter(answers)
    server.answer = lambda data: next(left, YES)
    return palace_gym.run(LINE, Asker(**options), seed, steps=steps or len(answers), out=out)


def told(result):
    return {verdict: count for verdict, count in result.metrics["llm_verdicts"].items() if count}


def test_the_limit_changes_its_name_only_for_a_server_that_asks(server):
    advice = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
    assert told(ask(server, failure(400, advice), steps=2, max_reply_tokens=77)) == {"accepted": 2}
    limits = [[key for key in body if key != "seed" and body[key] == 77] for body in server.bodies]
    assert limits == [["max_tokens"], ["max_completion_tokens"], ["max_completion_tokens"]]
    with pytest.raises(InputError, match="too large"):
        ask(server, failure(400, "max_tokens is too large"))


def test_each_call_has_a_seed_that_follows_from_the_run_s(server):
    for seed in (1, 1, 2):
        ask(server, steps=2, seed=seed)
    seeds = [body["seed"] for body in server.bodies]
    assert seeds[:2] == seeds[2:4] and len(set(seeds)) == 4 and max(seeds) < 2**31


def test_a_server_that_takes_no_seed_gets_none(server):
    refusal = 422, {"detail": [{"type": "extra_forbidden", "loc": ["body", "seed"]}]}
    assert told(ask(server, refusal, steps=2)) == {"accepted": 2}
    assert ["seed" in body for body in server.bodies] == [True, False, False]


def test_json_in_a_code_fence_is_taken_and_replays(server, tmp_path):
    forms = [
        "```json\n%s\n```",
        "```\r\n%s\r\n```\n",
        "Here:\n```JSON %s``` Done.",
        "```\n{}\n```\n```\n%s```",
    ]
    live = ask(server, *(completion(form % '{"go": "no"}') for form in forms), out=tmp_path)
    again = ask(server, steps=4, replies=tmp_path)
    assert told(live) == told(again) == {"accepted": 4} and live.metrics["draw"] == again.metrics["draw"]


def test_a_fence_in_an_earlier_release_s_log_is_judged_as_it_was_then(server, monkeypatch, tmp_path):
    with monkeypatch.context() as earlier:
        earlier.setattr("palace_gym.methods.models.responses._unfenced", str)
        ask(server, completion('```json\n{"go": "no"}\n```'), out=tmp_path)
    assert told(ask(server, steps=1, replies=tmp_path)) == {"malformed": 1}


def test_an_error_under_status_200_is_tried_again_and_then_backed_off_from(server):
    error = 200, {"error": {"message": "overloaded", "code": 502}}, {"Retry-After": 0}
    assert told(ask(server, error, retries=1)) == {"accepted": 1}
    result = ask(server, *[error] * 9)
    assert told(result) == {"server_error": 5, "skipped": 4} and "502: overloaded" in result.not_ranked[0]


@pytest.mark.parametrize("status", [429, 503])
def test_a_pause_until_a_date_is_honoured(status, server):
    ask(server, failure(status, retry_after=formatdate(time.time() + 600, usegmt=True)), steps=3, retries=2)
    assert len(server.bodies) == 1


@pytest.mark.parametrize(
    ("given", "seconds"),
    [
        ("1.5", 1.5),
        ("Sun, 06 Nov 1994 08:50:07 GMT", 30),
        ("Sunday, 06-Nov-94 08:50:07 GMT", 30),
        ("Sun Nov  6 08:50:07 1994", 30),
        ("soon", None),
        ("Sun, 06 Nov 99999 08:50:07 GMT", None),
    ],
)
def test_a_pause_is_read_by_the_server_s_clock(given, seconds):
    assert read_pause({"retry-after": given, "date": "Sun, 06 Nov 1994 08:49:37 GMT"}) == seconds


def test_a_403_ends_only_a_run_that_gets_nothing_else(server):
    forbidden = failure(403)
    assert told(ask(server, forbidden, YES, *[forbidden] * 3, YES)) == {"accepted": 2, "server_error": 4}
    with pytest.raises(InputError, match="PALACE_LLM_API_KEY"):
        ask(server, *[forbidden] * 3)


def test_late_calls_spend_the_budget(server, monkeypatch):
    monkeypatch.setenv("PALACE_LLM_TIMEOUT", "0.2")
    result = ask(server, *[SILENCE] * 3, max_tokens=1_000)
    assert told(result) == {"late": 1, "over_budget": 2} and 512 < result.metrics["llm_tokens"] <= 1_000


def test_a_model_that_often_fails_is_warned_of(server):
    result = ask(server, YES, failure(500, "out of memory"))
    assert not result.not_ranked
    assert any("only 1 of 2 requests (HTTP 500: out of memory)" in each for each in result.warnings)


@pytest.fixture
def proxy(monkeypatch):
    proxy = ModelServer()
    proxy.answer = lambda data: YES
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, proxy.url.removesuffix("/v1"))
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    yield proxy
    proxy.stop()


@pytest.mark.parametrize("host", ["127.0.0.1", "LocalHost", "127.1"])
def test_this_machine_is_never_reached_through_a_proxy(host, server, proxy, monkeypatch):
    monkeypatch.setenv("PALACE_LLM_URL", server.url.replace("127.0.0.1", host))
    assert told(ask(server, YES)) == {"accepted": 1} and not proxy.headers


def test_another_machine_is_reached_through_the_proxy(server, proxy, monkeypatch):
    monkeypatch.setattr("palace_gym.methods.models.connection.is_this_machine", lambda host: False)
    assert told(ask(server, YES)) == {"accepted": 1} and proxy.bodies and not server.headers


@pytest.mark.parametrize(
    ("address", "is_here"),
    [("127.0.1.1", True), ("::ffff:127.0.0.1", True), ("0.0.0.0", True), ("10.0.0.1", False)],
)
def test_a_name_counts_as_what_it_resolves_to(address, is_here, monkeypatch):
    connection = pytest.importorskip("palace_gym.methods.models.connection")
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: [(0, 0, 0, "", (address, 0))])
    assert connection.is_this_machine("models") == is_here


@pytest.mark.parametrize(
    "escape",
    [
        str,
        repr,
        json.dumps,
        html.escape,
        lambda key: json.dumps(json.dumps(key).replace("/", "\\/")),
        lambda key: "".join(f"\\u{ord(sign):04X}" for sign in key),
        lambda key: quote(key, safe=""),
        lambda key: quote(quote(key, safe="").lower()),
    ],
)
def test_the_key_is_redacted_however_it_is_escaped(escape, monkeypatch):
    monkeypatch.setenv("PALACE_LLM_API_KEY", KEY)
    assert without_key(f"bad {escape(KEY)}!").translate(dict.fromkeys(b"\\\"'")) == "bad [key]!"


def test_an_escaped_key_reaches_no_log(server, monkeypatch, tmp_path):
    monkeypatch.setenv("PALACE_LLM_API_KEY", KEY)
    ask(server, completion({"go": KEY}), (500, {"detail": KEY}), (200, {"echo": quote(KEY)}), out=tmp_path)
    log = (tmp_path / "llm_log.jsonl").read_text()
    assert log.count("[key]") == 3 and "k3y" not in log


def test_infinity_is_null_for_the_model_and_in_the_log(server, tmp_path):
    ask(server, YES, data={"far": float("inf"), "word": "NaN"}, out=tmp_path)
    logged = json.loads((tmp_path / "llm_log.jsonl").read_text().splitlines()[1])["request"]
    assert logged == json.loads(server.bodies[0]["messages"][1]["content"]) == {"far": None, "word": "NaN"}
