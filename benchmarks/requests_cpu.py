"""Server CPU for one request over real HTTP, against the bare stack under the same server, in interleaved rounds."""

import http.client
import json
import re
import statistics
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import count, cycle

import problems
from benchmarks.sites import Campus, campus, cpu_seconds, dialects, signed_in
from benchmarks.timing import ms, report
from tests.school import Person
from tests.server import Server
from tests.signing import signed

ROUNDS, CALLS, STUDENTS = 11, 400, 400
KIND = "lstm-forward"
BARE = (sys.executable, "-m", "gunicorn", "--threads", "4", "-b", "127.0.0.1:{port}", "benchmarks.bare:create_app()")

Call = tuple[str, str, bytes, dict[str, str]]
Calls = Iterator[Call]


def sheets(problem: problems.AnyProblem) -> list[dict[str, str]]:
    """Half are right, and half hold a mistake that must be diagnosed."""
    return [problem.key(), dict(problem.samples().wrong[0])]


def webhook_calls(secret: str) -> Calls:
    variants = problems.generate(KIND, 1, STUDENTS)
    for body in cycle([{"problem": each.to_json(), "answers": sheet} for each in variants for sheet in sheets(each)]):
        yield "POST", "/webhooks/grade", *signed(secret, body)


def _browser_headers(student: Person) -> dict[str, str]:
    client = signed_in(student.app, student.user_id)
    token = re.search(r'name="csrf-token" content="([^"]+)"', client.get("/account").text)[1]
    return {"Cookie": f"gatework={client.get_cookie('gatework').value}", "X-CSRFToken": token}


def student_calls(place: Campus, *, submit: bool, by_page: bool = False) -> Calls:
    school, work, root = place.school, [], "" if by_page else "/api/v1"
    set_id = school.problem_set(*[{"kind": KIND}] * 5)
    for _ in range(STUDENTS):
        student = school.student()
        identity = _browser_headers(student) if by_page else {"Authorization": f"Bearer {student.token}"}
        headers = identity | {"Content-Type": "application/json"}
        work += [(each, sheets(school.problem(each)), headers) for each in student.problems(set_id)]

    def calls() -> Calls:
        for turn in count():
            for index, (problem, options, headers) in enumerate(work):
                body = {"answers": options[(turn + index) % 2]} | ({} if submit else {"version": turn})
                method, ending = ("POST", "submissions") if submit else ("PUT", "draft")
                yield method, f"{root}/problems/{problem}/{ending}", json.dumps(body).encode(), headers

    return calls()


def send(server: Server, batch: Iterable[Call]) -> None:
    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        for call in batch:
            connection.request(*call)
            reply = connection.getresponse()
            body = reply.read()
            assert reply.status < 300, body


def cpu_of_one_call(server: Server, calls: Calls) -> float:
    batch = [next(calls) for _ in range(CALLS)]
    before = cpu_seconds(server)
    send(server, batch)
    return (cpu_seconds(server) - before) / CALLS


def measure(place: Campus) -> dict[str, list[float]]:
    secret = place.school.site.secret("webhook")
    with Server(place.settings) as ours, Server(place.settings, BARE) as bare:
        jobs = {
            "Bare Flask and ORM commit": (bare, (("POST", "/rows", *call[2:]) for call in webhook_calls(secret))),
            "Signed, graded webhook call": (ours, webhook_calls(secret)),
            "Graded submission": (ours, student_calls(place, submit=True)),
            "The same from the page, with the problem drawn again": (
                ours,
                student_calls(place, submit=True, by_page=True),
            ),
            "Autosave": (ours, student_calls(place, submit=False)),
        }
        rounds = [{name: cpu_of_one_call(*job) for name, job in jobs.items()} for _ in range(ROUNDS + 2)][2:]
    return {name: [each[name] for each in rounds] for name in jobs}


def main() -> None:
    rows = []
    for dialect in dialects():
        with campus(dialect) as place:
            times = measure(place)
        bare = next(iter(times.values()))
        for name, own in times.items():
            ratio = statistics.median(mine / theirs for mine, theirs in zip(own, bare, strict=True))
            rows.append((dialect, name, ms(statistics.median(own)), f"{ratio:.2f}×"))
    report("Server CPU for one 12-part sheet", ("Database", "Request", "CPU", "Against bare"), rows)


if __name__ == "__main__":
    main()
