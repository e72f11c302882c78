"""One request through the official client, which is told nothing that the user meant for another service."""

import asyncio
import socket
import ssl
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from ipaddress import ip_address
from typing import Any, TypeVar
from urllib.parse import urlsplit

import openai

from palace_gym.methods.models.endpoint import Endpoint, read_key

_Result = TypeVar("_Result")


class _Client(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The client's own would hold OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS."""
        return {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": self.user_agent,
            "Authorization": f"Bearer {self.api_key}",
        }


class Connection:
    """It holds no client between calls, so a method that has one can be copied and pickled."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._url, self._key_variable = endpoint.url, endpoint.key_variable
        self._is_direct = is_this_machine(urlsplit(self._url).hostname or "")

    def list_models(self, seconds: float) -> Any:
        # The grace lets the client's own time-out come first, which tells a busy server from an absent one.
        return self._call(lambda client: client.models.with_raw_response.list(), seconds, grace=1.0)

    def complete(self, body: dict[str, Any], seconds: float) -> Any:
        return self._call(lambda client: client.chat.completions.with_raw_response.create(**body), seconds)

    def _call(self, call: Callable[[_Client], Awaitable[Any]], seconds: float, grace: float = 0.0) -> Any:
        """Only a task can be cancelled in mid-reply. It gets a thread: the caller may have an event loop."""

        async def within_time() -> Any:
            async with self._client(seconds) as client:
                _ = client.chat.completions, client.models  # imported on first use, which is not on the clock
                return await asyncio.wait_for(call(client), seconds + grace)

        return in_thread(lambda: asyncio.run(within_time())).result()

    def _client(self, seconds: float) -> _Client:
        direct = None
        if self._is_direct:  # no proxy from the environment; OpenSSL itself still reads SSL_CERT_FILE
            direct = openai.DefaultAsyncHttpxClient(trust_env=False, verify=self._trust())
        return _Client(
            base_url=self._url,
            # Without these two it would take OPENAI_API_KEY and its kin.
            api_key=read_key(self._key_variable) or "none",
            admin_api_key="",
            timeout=seconds,
            max_retries=0,
            http_client=direct,
        )

    def _trust(self) -> ssl.SSLContext:
        """Loading the certificates costs more than all the rest of a call, and plain HTTP needs none."""
        is_plain = urlsplit(self._url).scheme == "http"
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_plain else ssl.create_default_context()


def in_thread(call: Callable[[], _Result]) -> Future[_Result]:
    """Unlike an executor's thread, this one does not hold up an interrupt."""
    result: Future[_Result] = Future()

    def work() -> None:
        try:
            result.set_result(call())
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return result


def is_this_machine(host: str) -> bool:
    """By any name or spelling: `localhost`, `127.1`, `::1`, `0.0.0.0`, an alias in the hosts file."""
    if host.rstrip(".").rpartition(".")[2] == "localhost":
        return True
    try:
        addresses = [ip_address(entry[4][0]) for entry in socket.getaddrinfo(host, None)]
    except (OSError, ValueError):  # a name that only a proxy knows
        return False
    plain = [getattr(address, "ipv4_mapped", None) or address for address in addresses]
    return all(address.is_loopback or address.is_unspecified for address in plain)
