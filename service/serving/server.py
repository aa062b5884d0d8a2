"""Serves a site and runs its jobs: in several processes on Linux, and in one elsewhere."""

import asyncio
import errno
import gc
import logging
import os
import signal
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from mmap import mmap

from flask import Flask
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings
from granian.log import LogLevels
from granian.server.embed.asyncio import Server

from service.app import create_app
from service.platform.errors import ConflictError
from service.platform.jobs.worker import work
from service.platform.site import Site
from service.serving.balance import Load
from service.serving.gateway import Gateway
from service.serving.processes import TICK_SECONDS, supervise
from service.serving.rehearsal import rehearse

Address = tuple[str, int]

MOST_HEADER_BYTES = 64 * 1024
IDLE_SECONDS = 45
"""For a request's headers to arrive, from the start of its connection or the last reply."""
_PORT_TRIES = 20
_MACOS_OPEN_MAX = 10_240
"""It refuses more, even where its hard limit is said to be unlimited."""

log = logging.getLogger(__name__)


def free_address(host: str, port: int) -> Address:
    """Granian shares its port, so a second copy of the server would otherwise start unnoticed."""
    family, tries = socket.AF_INET6 if ":" in host else socket.AF_INET, 0
    while True:
        try:
            with socket.create_server((host, port), family=family) as probe:
                return probe.getsockname()[0], port
        except OSError as error:
            if error.errno != errno.EADDRINUSE or (tries := tries + 1) == _PORT_TRIES:
                cause = str(error.strerror).partition(" (")[0]
                raise ConflictError(f"Cannot listen on {host}:{port} ({cause}). Choose another --port.") from None
            # The processes of a server that was just killed take a moment to notice.
            time.sleep(TICK_SECONDS)


def _answer(app: Flask, site: Site, address: Address, load: Load, stop: threading.Event) -> None:
    # On PostgreSQL one request works while another waits for the database. On SQLite it would wait for the one lock,
    # whose holder gives up the GIL at each statement and must get it back soon.
    at_once, switch_seconds = (1, 0.0005) if site.has_one_lock else (2, 0.002)
    sys.setswitchinterval(switch_seconds)
    # Start-up's higher threshold would let the garbage of a hundred requests pile up.
    gc.set_threshold(2000)
    server = Server(
        Gateway(app, at_once, load),
        *address,
        interface=Interfaces.ASGINL,
        http=HTTPModes.http1,
        http1_settings=HTTP1Settings(header_read_timeout=IDLE_SECONDS * 1000, max_buffer_size=MOST_HEADER_BYTES),
        websockets=False,
        backlog=4096,
        log_level=LogLevels.error,
        log_dictconfig={"loggers": {"_granian": {}}},
    )

    async def until_stopped() -> None:
        serving = asyncio.create_task(server.serve())
        while not (serving.done() or stop.is_set()):
            await asyncio.wait([serving], timeout=TICK_SECONDS)
        server.stop()  # type: ignore[no-untyped-call]
        await serving

    _run_event_loop(until_stopped())


def _announce_when_ready(address: Address, announce: Callable[[], None]) -> None:
    """Returns at once."""
    host, port = address

    def wait_and_announce() -> None:
        while True:
            with suppress(OSError):
                socket.create_connection(("localhost" if ip_address(host).is_unspecified else host, port)).close()
                break
            time.sleep(TICK_SECONDS / 5)
        announce()
        if sys.platform == "linux" and (systemd := os.environ.get("NOTIFY_SOCKET")):
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
                line.sendto(b"READY=1", "\0" + systemd[1:] if systemd.startswith("@") else systemd)

    threading.Thread(target=wait_and_announce, daemon=True).start()


def _allow_many_connections() -> None:
    """The usual limit of open files, 1,024 on Linux and 256 on macOS, is less than one class."""
    if sys.platform != "win32":
        import resource

        usual, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = most if sys.platform == "linux" else max(usual, min(most, _MACOS_OPEN_MAX))
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


def _warm_app(site: Site) -> Flask:
    app = create_app(site)
    try:
        rehearse(app, site)
    except Exception:
        log.exception("the rehearsal failed, so the first requests will be slower")
    return app


if sys.platform == "linux":
    import uvloop

    # It takes a twelfth off the cost of an autosave.
    _run_event_loop = uvloop.run

    def _metrics_folder() -> tempfile.TemporaryDirectory[str]:
        """In memory where possible: the metrics are mapped files, and touching one on a full disk kills the process."""
        shared_memory = "/dev/shm"  # noqa: S108
        parent = os.environ.get("RUNTIME_DIRECTORY") or (shared_memory if os.access(shared_memory, os.W_OK) else None)
        return tempfile.TemporaryDirectory(prefix="gatework-", dir=parent)

    def _answer_as(number: int, app: Flask, site: Site, address: Address, board: mmap, stop: threading.Event) -> None:
        cores, workers = sorted(os.sched_getaffinity(0)), len(board)
        if len(cores) >= workers:
            # Its threads take turns at one GIL, so they are quicker on cores of their own, whose caches stay warm.
            os.sched_setaffinity(0, cores[number::workers])
        _answer(app, site, address, Load(board, number), stop)

    def serve(site: Site, address: Address, workers: int, announce: Callable[[], None]) -> None:
        _allow_many_connections()
        with _metrics_folder() as folder:
            # Read when the metrics library is first imported, which creating the application does.
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
            app, board = _warm_app(site), mmap(-1, workers)
            answering = [partial(_answer_as, number, app, site, address, board) for number in range(workers)]
            site.engine.dispose()
            supervise([*answering, partial(work, site)], partial(_announce_when_ready, address, announce))

else:
    _run_event_loop = asyncio.run

    def serve(site: Site, address: Address, workers: int, announce: Callable[[], None]) -> None:
        """Windows cannot fork, and macOS does not deal a port's connections out among processes."""
        _allow_many_connections()
        app, stop = _warm_app(site), threading.Event()
        for ending in (signal.SIGTERM, signal.SIGINT):
            signal.signal(ending, lambda *_signal: stop.set())
        threading.Thread(target=work, args=[site, stop]).start()
        _announce_when_ready(address, announce)
        try:
            _answer(app, site, address, Load(), stop)
        finally:
            stop.set()
