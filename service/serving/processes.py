"""Keeps forked processes running. They share their parent's memory, which a server's own spawned workers cannot."""

import gc
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from multiprocessing.process import BaseProcess

Routine = Callable[[threading.Event], None]
"""Runs until the event is set."""

TICK_SECONDS = 0.1
_SECONDS_TO_FINISH = 30

log = logging.getLogger(__name__)


def _run_child(work: Routine, parent: int) -> None:
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_signal: stop.set())
    # A terminal sends these to every process, and the parent decides.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)

    def follow_parent() -> None:
        while os.getppid() == parent and not stop.wait(TICK_SECONDS):
            pass
        stop.set()
        time.sleep(_SECONDS_TO_FINISH)
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    work(stop)


def _fork(work: Routine) -> BaseProcess:
    process = multiprocessing.get_context("fork").Process(target=_run_child, args=[work, os.getpid()])
    process.start()
    return process


def supervise(works: Sequence[Routine], on_started: Callable[[], None]) -> None:
    """SIGTERM lets each process finish, SIGINT does not, and SIGHUP replaces them."""
    received: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda number, _frame: received.append(number))
    # The collector would write to every object, and so copy its page.
    gc.freeze()
    running = list(map(_fork, works))
    on_started()
    while signal.SIGTERM not in received and signal.SIGINT not in received:
        if signal.SIGHUP in received:
            received.remove(signal.SIGHUP)
            replaced, running = running, list(map(_fork, works))
            time.sleep(1)
            for process in replaced:
                process.terminate()
        alive = multiprocessing.active_children()
        for place, process in enumerate(running):
            if process not in alive:
                log.error("process %s ended with status %s, and is replaced", process.pid, process.exitcode)
                running[place] = _fork(works[place])
        time.sleep(TICK_SECONDS)
    for process in multiprocessing.active_children():
        process.terminate()
    while (left := multiprocessing.active_children()) and signal.SIGINT not in received:
        time.sleep(TICK_SECONDS)
    for process in left:
        process.kill()
