"""An OpenAI-compatible server on loopback that answers as a test tells it to."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from palace_gym.methods.repair.local_search import search

SILENCE, DRIP, HANG_UP = "silence", "drip", "hang up"


def completion(content, finish_reason="stop", **message):
    text = content if content is None or isinstance(content, str) else json.dumps(content)
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 700, "completion_tokens": 30}}


def failure(status, message="no", code=None, **headers):
    return status, {"error": {"message": message, "code": code}}, headers


def sensible(data):
    return completion(search(data))


class ModelServer(ThreadingHTTPServer):
    """`answer` takes a request's data, and returns (status, body[, headers]) or a way to misbehave."""

    request_queue_size = 64  # many agents ask at once

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answer, self.key, self.models = sensible, None, ["only-model"]
        self.bodies, self.headers, self.stopped = [], [], threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self._is_admitted():
            self._send(200, {"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self._is_admitted():
            return
        self.server.bodies.append(body)
        answer = self.server.answer(json.loads(body["messages"][-1]["content"]))
        if answer == SILENCE:
            self.server.stopped.wait()
        elif answer == DRIP:
            self.send_response(200)
            self.end_headers()
            with suppress(OSError):
                while not self.server.stopped.wait(0.02):
                    self.wfile.write(b" ")
        elif answer != HANG_UP:
            self._send(*answer)

    def _is_admitted(self):
        self.server.headers.append(dict(self.headers))
        given = self.headers["Authorization"]
        if self.server.key and given != f"Bearer {self.server.key}":
            self._send(*failure(401, f"Incorrect API key: {given}"))
        elif not urlsplit(self.path).path.startswith("/v1/"):
            self._send(*failure(404, "no such path"))
        else:
            return True
        return False

    def _send(self, status, body, headers=None):
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        fields = {"Content-Type": "application/json", "Content-Length": len(content)} | (headers or {})
        for name, value in fields.items():
            self.send_header(name.replace("_", "-"), str(value))
        with suppress(OSError):
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass
