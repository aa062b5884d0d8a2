"""The most requests a second that the server answers, on one 12-field problem. The clients share its cores."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice

from benchmarks.requests_cpu import KIND, Calls, send, student_calls
from benchmarks.sites import Campus, campus, dialects
from benchmarks.timing import report
from tests.server import Server

CLIENTS, CALLS, ROUNDS = 64, 1600, 3


def starts(place: Campus) -> Calls:
    exam = place.school.problem_set({"kind": KIND}, time_limit_minutes=60)
    for _ in range(CALLS * ROUNDS):
        yield "POST", f"/api/v1/sets/{exam}/start", b"", {"Authorization": f"Bearer {place.school.student().token}"}


def rate(server: Server, calls: Calls) -> float:
    batch = list(islice(calls, CALLS))
    began = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(partial(send, server), (batch[first::CLIENTS] for first in range(CLIENTS))))
    return CALLS / (time.perf_counter() - began)


def main() -> None:
    rows = []
    for dialect in dialects():
        with campus(dialect) as place, Server(place.settings) as server:
            jobs = (starts(place), student_calls(place, submit=False), student_calls(place, submit=True))
            rates = [statistics.median(rate(server, calls) for _ in range(ROUNDS)) for calls in jobs]
            rows.append((dialect, *(f"{each:,.0f}" for each in rates)))
    report("Requests a second", ("Database", "Starts, with the paper", "Autosaves", "Graded submissions"), rows)


if __name__ == "__main__":
    main()
