"""Server CPU for what a student's browser does, over real HTTP, against the bare stack, in interleaved rounds."""

import http.client
import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import count, cycle, islice
from statistics import median

import problems
from benchmarks.sites import Campus, campus, cpu_seconds, dialects, signed_in
from benchmarks.timing import ms, report
from tests.school import Person
from tests.server import Server
from tests.signing import signed

ROUNDS, CALLS, STUDENTS = 7, 200, 200
KIND = "lstm-forward"
BARE = (sys.executable, "-m", "gunicorn", "-b", "127.0.0.1:{port}", "benchmarks.bare:create_app()")

Call = tuple[str, str, bytes, dict[str, str]]
Calls = Iterator[Call]
Row = tuple[str, str, str]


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
    cookie = f"gatework={client.get_cookie('gatework').value}"
    return {"Cookie": cookie, "X-CSRFToken": token, "Content-Type": "application/json"}


class Browsers:
    """A signed-in class, and for each thing that a student does the one request that the page makes for it."""

    def __init__(self, place: Campus) -> None:
        self.school = place.school
        self.students = {each: _browser_headers(each) for each in (place.school.student() for _ in range(STUDENTS))}

    def _papers(self, exam: bool) -> Iterator[tuple[int, Person, dict[str, str]]]:
        """Everyone in turn, on one new set after another."""
        rules = {"time_limit_minutes": 600, "show_marks": "at-once"} if exam else {}
        while True:
            set_id = self.school.problem_set({"kind": KIND}, **rules)
            yield from ((set_id, student, headers) for student, headers in self.students.items())

    def _problems(self, exam: bool) -> Iterator[tuple[int, int, dict[str, str], dict[str, str]]]:
        for turn, (set_id, student, headers) in enumerate(self._papers(exam)):
            opening = ("POST", f"/sets/{set_id}/start") if exam else ("GET", f"/sets/{set_id}/paper")
            problem = student.api(*opening)["problems"][0]["id"]
            yield set_id, problem, sheets(self.school.problem(problem))[turn % 2], headers

    def _starts(self, exam: bool) -> Calls:
        for set_id, _student, headers in self._papers(exam):
            yield "POST" if exam else "GET", f"/sets/{set_id}/paper", b"", headers

    def _autosaves(self, exam: bool) -> Calls:
        work = list(islice(self._problems(exam), STUDENTS))
        for version in count():
            for _set_id, problem, sheet, headers in work:
                body = {"answers": sheet | {"f1": f"0.{version}"}, "version": version}
                yield "PUT", f"/problems/{problem}/draft", json.dumps(body).encode(), headers

    def _submissions(self) -> Calls:
        for _set_id, problem, sheet, headers in self._problems(exam=False):
            body = {"answers": sheet, "version": 0}
            yield "POST", f"/problems/{problem}/submissions", json.dumps(body).encode(), headers

    def _hand_ins(self) -> Calls:
        for set_id, problem, sheet, headers in self._problems(exam=True):
            body = {"answers": {problem: sheet}, "versions": {problem: 0}}
            yield "POST", f"/sets/{set_id}/hand-in", json.dumps(body).encode(), headers

    def operations(self) -> dict[str, Calls]:
        return {
            "Homework: start": self._starts(exam=False),
            "Homework: autosave": self._autosaves(exam=False),
            "Homework: submit and see the marks": self._submissions(),
            "Exam: start": self._starts(exam=True),
            "Exam: autosave": self._autosaves(exam=True),
            "Exam: hand in and see the marks": self._hand_ins(),
        }


def send(server: Server, batch: Iterable[Call]) -> None:
    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        for call in batch:
            connection.request(*call)
            reply = connection.getresponse()
            body = reply.read()
            assert reply.status < 300, body


def cpu_of_one_call(server: Server, calls: Calls) -> float:
    batch = list(islice(calls, CALLS))
    before = cpu_seconds(server)
    send(server, batch)
    return (cpu_seconds(server) - before) / CALLS


def against_bare(bare: tuple[Server, Calls], ours: Server, calls: dict[str, Calls], rounds: int) -> list[Row]:
    jobs = {"Bare Flask and ORM commit": bare} | {name: (ours, each) for name, each in calls.items()}
    times = [[cpu_of_one_call(*job) for job in jobs.values()] for _ in range(rounds + 2)][2:]
    return [
        (name, ms(median(each[at] for each in times)), f"{median(each[at] / each[0] for each in times):.2f}×")
        for at, name in enumerate(jobs)
    ]


def measure(place: Campus) -> list[Row]:
    secret = place.school.site.secret("webhook")
    with Server(place.settings) as ours, Server(place.settings, BARE) as bare_server:
        bare = bare_server, (("POST", "/rows", *call[2:]) for call in webhook_calls(secret))
        # First and apart, or it would be charged for the digests that the worker makes of the pages' work.
        rows = against_bare(bare, ours, {"Signed, graded webhook call": webhook_calls(secret)}, 3 * ROUNDS)
        return rows + against_bare(bare, ours, Browsers(place).operations(), ROUNDS)


def main() -> None:
    rows = []
    for dialect in dialects():
        with campus(dialect) as place:
            rows += [(dialect, *row) for row in measure(place)]
    report("Server CPU for one 12-part sheet", ("Database", "Request", "CPU", "Against bare"), rows)


if __name__ == "__main__":
    main()
