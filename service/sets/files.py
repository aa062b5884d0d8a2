"""A problem set as one YAML file."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Annotated
from unicodedata import normalize
from zoneinfo import ZoneInfo

from pydantic import Field, ValidationError
from werkzeug import Response

import problems
from service.people.courses.schemas import time_zones
from service.platform.db import Json
from service.platform.errors import InvalidError
from service.platform.i18n import _
from service.platform.schemas import RowId, as_invalid, faults_in
from service.platform.tables import download
from service.platform.uploads import decode_text, on_line, require_size
from service.sets.actions import check_pools, check_question, check_times, rules_of, usual_release
from service.sets.models import ProblemSet, Question
from service.sets.options import read_options
from service.sets.schemas import MAX_QUESTIONS, TIMES, Pools, QuestionIn, Rules, SetIn
from service.sets.yaml_text import LineError, read_yaml, write_yaml

MAX_FILE_BYTES = 1000 * 1024
MOST_FAULTS = 20

_WALL_TIME = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)(?:日 *|[ T]+)(\d\d?):(\d\d)(?::(\d\d))?")
_FIRST_RELEASE_HEADING = re.compile(r"# (Times are in|时间均按) (?P<zone>[\w/+-]+)(\.| 时区。)\s")
"""How version 0.1 began a download. Its sets all let a choice be tried again."""


class FileQuestion(QuestionIn):
    id: RowId | None = None
    """Which question this is, when the file updates its set."""

    def asks_as(self, question: Question) -> bool:
        read = problems.kind(self.kind).options_model.model_validate
        return bool(read(self.options).model_dump() == read(question.options).model_dump())


class SetFile(Rules):
    time_zone: str
    """The zone that its times were read in."""
    questions: Annotated[list[FileQuestion], Field(max_length=MAX_QUESTIONS, default_factory=list)]
    pools: Pools = Field(default_factory=dict)

    def as_new_set(self) -> SetIn:
        return SetIn.model_validate(self.model_dump(exclude={"time_zone": True, "questions": {"__all__": {"id"}}}))


class SetFileError(InvalidError):
    """Its message has a line for each fault."""

    def __init__(self, faults: list[LineError]) -> None:
        self.faults = sorted(faults, key=lambda fault: fault.line)[:MOST_FAULTS]
        lines = (on_line(fault.line, str(fault)) for fault in self.faults)
        super().__init__("\n".join(lines))

    def details(self) -> Json:
        return {"faults": [{"line": each.line, "field": each.field, "error": each.message} for each in self.faults]}


def _moment(text: str, zone: ZoneInfo) -> datetime | None:
    """Year first, and in `zone` unless it says otherwise."""
    with suppress(ValueError):
        if parts := _WALL_TIME.fullmatch(normalize("NFKC", text)):
            year, month, day, hour, minute, second = map(int, parts.groups("0"))
            return datetime(year, month, day, hour, minute, second, tzinfo=zone)
        if (moment := datetime.fromisoformat(text)).tzinfo:
            return moment
    return None


def _read_times(data: Json, zone: ZoneInfo) -> Iterator[InvalidError]:
    """In place. Yields the faults."""
    if (named := data.setdefault("time_zone", zone.key)) in time_zones():
        zone = ZoneInfo(named)
    elif isinstance(named, str):
        yield InvalidError(_("Enter a time zone such as Asia/Shanghai."), "time_zone")
    for name in data.keys() & TIMES:
        data[name] = _moment(str(data[name]), zone)
        if data[name] is None:
            yield InvalidError(_("Give the date, year first, and the time, as in 2030-03-08 23:59."), name)


def _read_question(entry: Json, convention: problems.Convention) -> None:
    """In place, so that its options have their types."""
    entry["kind"] = normalize("NFKC", entry["kind"]).lower()
    kind = problems.kind(entry["kind"])
    if isinstance(options := entry.get("options", {}), dict):
        if "prompt" not in options and options.keys() & getattr(kind.options_model, "needed_with_prompt", ()):
            # Or the kind's example question would be marked by this key.
            raise problems.BadProblemError("options.prompt", problems.Text("This is required.", "此项必填。"))
        entry["options"] = read_options(kind, options)
        check_question(QuestionIn(kind=entry["kind"], options=entry["options"]), convention)


def _read_questions(entries: object, convention: problems.Convention) -> Iterator[InvalidError]:
    """Yields the faults of kinds and options. Those of shape are left for `SetFile`."""
    for index, entry in enumerate(entries[:MAX_QUESTIONS] if isinstance(entries, list) else ()):
        try:
            if isinstance(entry, dict) and isinstance(entry.get("kind"), str):
                _read_question(entry, convention)
        except problems.BadProblemError as error:
            yield as_invalid(error.under("questions", index))


def read_set_file(content: bytes, zone: ZoneInfo, convention: problems.Convention) -> SetFile:
    """Raises `SetFileError`, with every fault that can be told apart."""
    text = decode_text(require_size(content, MAX_FILE_BYTES))
    try:
        document = read_yaml(text)
    except LineError as error:
        raise SetFileError([error]) from None
    data = document.data
    if not isinstance(data, dict):
        raise SetFileError([LineError(1, _("A problem set begins with a line such as “title: Week 1”."))])
    if heading := _FIRST_RELEASE_HEADING.match(text):
        data = {"time_zone": heading["zone"], "retry_choices": True} | data
    faults = [*_read_times(data, zone), *_read_questions(data.get("questions"), convention)]
    try:
        file = SetFile.model_validate(data)
        check_times(file)
        check_pools(file.questions, file.pools)
    except ValidationError as error:
        faults += faults_in(error)
    except InvalidError as error:
        faults.append(error)
    if faults:
        raise SetFileError([LineError(document.locate(each.field)[0], each.message, each.field) for each in faults])
    return file


def zone_notice(file: SetFile, zone: ZoneInfo) -> str | None:
    """What to tell someone whose file has the times of another zone than their course's."""
    name = next((name for name in ("due_at", "closes_at", "opens_at") if getattr(file, name)), None)
    if name is None:
        return None
    there, here = (_written_time(getattr(file, name), each) for each in (ZoneInfo(file.time_zone), zone))
    if there == here:
        return None
    return _(
        "The file's times are in %(theirs)s, so its %(there)s is %(here)s in this course's %(ours)s.",
        theirs=file.time_zone,
        there=there,
        here=here,
        ours=zone.key,
    )


def _written_time(moment: datetime, zone: ZoneInfo) -> str:
    local = moment.astimezone(zone)
    # The hour that the clocks repeat needs its offset the second time round.
    exact = local.fold or local.second or local.microsecond
    return local.isoformat(" ") if exact else f"{local:%Y-%m-%d %H:%M}"


def write_set_file(problem_set: ProblemSet) -> str:
    zone = problem_set.course.zone
    data = rules_of(problem_set).model_dump(exclude_defaults=True)
    # Left out where usual, so that homework's file with a time limit added makes an exam that withholds its marks.
    for name, usual in (("show_marks", usual_release(problem_set)), ("show_feedback", problem_set.show_marks)):
        if data[name] == usual:
            del data[name]
    data |= {name: _written_time(data[name], zone) for name in TIMES if name in data} | {"time_zone": zone.key}
    data["pools"] = problem_set.pools or None
    data["questions"] = [
        {"id": each.id, "kind": each.kind, "points": each.points, "pool": each.pool, "options": each.options or None}
        for each in problem_set.questions
    ]
    return write_yaml(data)


def download_set(problem_set: ProblemSet) -> Response:
    return download(write_set_file(problem_set).encode(), problem_set.title, "yaml", "application/yaml")
