"""What the columns of a file of scores mean."""

import re
from typing import NamedTuple
from unicodedata import normalize

import problems
from service.grading.entry.scores import look_alike
from service.people.roster.headers import Header
from service.people.roster.spreadsheets import refusal
from service.platform.i18n import _
from service.sets.models import ProblemSet, Question

_OUT_OF = re.compile(r"(.*?) ?\((?:out of|满分) ?([0-9]{1,7}(?:[.,][0-9]+)?) ?分?\)")
_OURS = re.compile(r"([0-9]{1,3})\. ?(.+)")
_NUMBERED = r"(?:q|p|question|problem|第|题目?)? ?#?([0-9]{1,3})\.? ?题?"
_SCORE = re.compile(rf"{_NUMBERED}(?: ?\(.*\))?")
_NOTE = re.compile(rf"(?:notes?|comments?|备注|评语) ?{_NUMBERED}|{_NUMBERED} ?(?:notes?|comments?|备注|评语)")
_TOTAL = ("total", "总分", "合计", "score", "points", "grade", "mark", "分数", "成绩", "得分")
_DERIVED = ("percent", "provisional", "百分制", "暂定")
_LONGEST_HEADING = 300


class Columns(NamedTuple):
    """Their places in a row."""

    scores: dict[Question, int]
    notes: dict[Question, int]
    total: int | None
    ignored: list[str]
    downloaded: bool = False
    """Its total is headed as ours is, and so tells what the scores were then. Another tool's only sums its row."""


def _plain(text: str) -> str:
    return " ".join(normalize("NFKC", text).casefold().replace("\\", "").split())


def _titles(question: Question) -> set[str]:
    heading = problems.kind(question.kind).heading_under(question.options.get("title") or "")
    return {_plain(heading.render(language)) for language in problems.LANGUAGES}


def _question_of(heading: str, problem_set: ProblemSet, title: str, out_of: str | None) -> Question | None:
    """A heading of ours must still fit its problem, or the file is another set's, or older than an edit of this one."""
    ours = _OURS.fullmatch(title)
    if not (found := _SCORE.fullmatch(title) or ours):
        return None
    question = next((each for each in problem_set.questions if each.position == int(found[1])), None)
    renamed = question and out_of and ours and ours[2] not in _titles(question)
    if not question or renamed or (out_of and not look_alike(float(out_of.replace(",", ".")), question.points)):
        message = _(
            "The column “%(heading)s” fits no problem of this set as it is now. Download the set's scores again.",
            heading=heading,
        )
        raise refusal(message)
    return question


def read_columns(header: Header, problem_set: ProblemSet) -> Columns:
    scores: dict[Question, int] = {}
    notes, ignored, total, downloaded = {}, [], None, False
    by_number = {question.position: question for question in problem_set.questions}
    for index, cell in enumerate(header.row.cells):
        heading = cell[:_LONGEST_HEADING].strip()
        title, out_of = found.groups() if (found := _OUT_OF.fullmatch(_plain(heading))) else (_plain(heading), None)
        if index in header.columns.values() or title in ("", *_DERIVED):
            continue
        if (note := _NOTE.fullmatch(title)) and not out_of and int(note[1] or note[2]) in by_number:
            notes[by_number[int(note[1] or note[2])]] = index
        elif title in _TOTAL and total is None:
            total, downloaded = index, bool(out_of)
        elif question := _question_of(heading, problem_set, title, out_of):
            if scores.setdefault(question, index) != index:
                raise refusal(_("Two columns are for problem %(number)s.", number=question.position), header.row.line)
        else:
            ignored.append(heading)
    if not scores and total is not None and len(problem_set.questions) == 1:
        return Columns({problem_set.questions[0]: total}, notes, None, ignored)
    if not scores:
        raise refusal(_("No column holds a problem's scores. Head each with its number, as in 1, Q1 or Problem 1."))
    return Columns(scores, notes, total, ignored, downloaded)
