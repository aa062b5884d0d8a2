"""Every call that the service makes to another server. Addresses are checked as they are connected to."""

import socket
import ssl
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from http.client import HTTPException
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import TYPE_CHECKING
from urllib.parse import SplitResult, quote, urlsplit

from service.platform.settings import Settings

# urllib3 is imported by the process that makes a call, which spares each of the others 3 MB.
if TYPE_CHECKING:
    from urllib3 import HTTPHeaderDict
    from urllib3.connection import HTTPConnection

MAX_REPLY_BYTES = 8 * 1024 * 1024
_PORTS = {"http": 80, "https": 443}
_MOST_ADDRESSES = 4
# These carry an IPv4 address in their last 32 bits: mapped, compatible and NAT64.
_WRAPPERS = tuple(map(ip_network, ("::ffff:0:0/96", "::/96", "64:ff9b::/96")))


class CallFailedError(Exception):
    """There was no reply: the address is refused or unknown, or the server is down, slow or not speaking HTTP."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: "HTTPHeaderDict"
    body: bytes

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def retry_after(self) -> timedelta | None:
        from urllib3 import Retry
        from urllib3.exceptions import InvalidHeader

        with suppress(InvalidHeader, OverflowError, ValueError):
            return timedelta(seconds=Retry().parse_retry_after(self.headers.get("Retry-After", "")))
        return None


def may_call(settings: Settings, address: IPv4Address | IPv6Address) -> bool:
    if any(address in network for network in settings.allowed_networks):
        return True
    if isinstance(address, IPv6Address):
        if any(address in wrapper for wrapper in _WRAPPERS):
            return may_call(settings, IPv4Address(address.packed[-4:]))
        if address.sixtofour or address.is_site_local or address.is_reserved:
            return False
    return address.is_global and not address.is_multicast


def split_url(url: str) -> SplitResult:
    """Raises `ValueError` for what is not a plain http or https URL."""
    parts = urlsplit(url)
    if parts.scheme not in _PORTS or not parts.hostname or parts.port == 0 or "@" in parts.netloc:
        raise ValueError("the address must be an http or https URL with no user name in it")
    return parts


def _allowed_addresses(settings: Settings, host: str, port: int) -> list[str]:
    found = [str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    allowed = [address for address in found if may_call(settings, ip_address(address))]
    if not allowed:
        raise CallFailedError(f"{host} is a private or loopback address that GATEWORK_ALLOWED_NETWORKS does not list")
    return allowed[:_MOST_ADDRESSES]


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


def _connect(settings: Settings, url: SplitResult, timeout: float) -> "HTTPConnection":
    """Resolve once and connect to that very address, so that a name cannot change between the check and the call."""
    from urllib3.connection import HTTPConnection, HTTPSConnection
    from urllib3.exceptions import ConnectTimeoutError, NewConnectionError

    host, port = url.hostname or "", url.port or _PORTS[url.scheme]

    def connect(address: str, seconds: float) -> HTTPConnection:
        if url.scheme == "http":
            connection = HTTPConnection(address, port, timeout=seconds)
        else:
            connection = HTTPSConnection(address, port, timeout=seconds, ssl_context=_tls(), server_hostname=host)
        connection.connect()
        connection.timeout = 2 * timeout
        return connection

    *first, last = _allowed_addresses(settings, host, port)
    for address in first:
        with suppress(ConnectTimeoutError, NewConnectionError):
            return connect(address, timeout / _MOST_ADDRESSES)
    return connect(last, timeout)


@contextmanager
def _cut_off_after(seconds: float, line: socket.socket) -> Iterator[None]:
    """urllib3's time-outs start again with each byte, so a server that drips would never meet them."""
    expired = threading.Event()

    def cut() -> None:
        expired.set()
        with suppress(OSError):
            line.shutdown(socket.SHUT_RDWR)

    timer = threading.Timer(seconds, cut)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        if expired.is_set():
            raise CallFailedError(f"no whole reply within {seconds:g} seconds")


def call(
    settings: Settings,
    method: str,
    url: str,
    *,
    headers: Mapping[str, str] | None = None,
    body: bytes | None = None,
    timeout: float = 15,
) -> Reply:
    """One request, with no redirect followed and no proxy used. `timeout` bounds connecting, and then all the rest."""
    from urllib3.exceptions import HTTPError

    try:
        parts = split_url(url)
        target = quote(f"{parts.path or '/'}?{parts.query}".removesuffix("?"), safe="%/?:@!$&'()*+,;=[]")
        sent = {"Host": parts.netloc.encode("idna").decode(), "User-Agent": "Gatework", **(headers or {})}
        with closing(_connect(settings, parts, timeout)) as connection, _cut_off_after(timeout, connection.sock):
            connection.request(method, target, body, sent, preload_content=False, decode_content=False)
            with connection.getresponse() as response:
                reply = Reply(response.status, response.headers, response.read(MAX_REPLY_BYTES + 1))
    except (OSError, HTTPError, HTTPException, ValueError) as error:
        # urllib3's own message names its objects.
        raise CallFailedError(str(error.__cause__ or error)) from error
    if len(reply.body) > MAX_REPLY_BYTES:
        raise CallFailedError(f"the reply is over {MAX_REPLY_BYTES} bytes")
    return reply
