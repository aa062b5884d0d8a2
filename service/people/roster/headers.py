"""Which row is the header, and what its columns mean."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from service.platform.errors import InvalidError
from service.platform.i18n import _

Column = Literal["name", "first_name", "last_name", "email", "login", "student_id", "section"]
NAME_COLUMNS: tuple[Column, ...] = ("name", "first_name", "last_name")
ASSIGNABLE: tuple[Column, ...] = (*NAME_COLUMNS, "email", "student_id", "section")
NO_COLUMN = "-"

# Without spaces or punctuation. Where a file has several, the earliest here wins.
_SYNONYMS: dict[Column, str] = {
    "name": "姓名 学生姓名 学员姓名 學生姓名 真实姓名 中文姓名 中文名 全名 fullname studentname "
    "studentsname studentfullname name names displayname lastfirst lastnamefirstname firstnamelastname "
    "firstnamesurname sortablename "
    "student students learner participant 学生 學生 学员 名字",
    "first_name": "firstname firstnames givenname givennames forename forenames studentfirstname preferredfirstname "
    "first given fname 名 名字",
    "last_name": "lastname surname familyname studentlastname last family lname 姓 姓氏",
    "email": "email emailaddress studentemail studentemailaddress universityemail schoolemail campusemail "
    "institutionalemail primaryemail emails emailid mail mailaddress 邮箱 电子邮箱 电子邮件 电子邮件地址 邮箱地址 "
    "电子邮箱地址 邮件地址 email地址 学生邮箱 学校邮箱 校内邮箱 校园邮箱 联系邮箱 常用邮箱 个人邮箱 邮件 电邮 电邮地址 "
    "电子信箱 郵箱 電郵 電郵地址 電子郵件 電子郵箱 電子信箱 信箱",
    "login": "sisloginid loginid login username 用户名 账号 登录名",
    "student_id": "sisuserid studentid studentnumber studentno studentnum studentidnumber studentidno studentcode 学号 "
    "学生学号 學號 学工号 学号工号 工号学号 学生证号 学籍号 学生编号 学员编号 学生id idnumber idno id号 sisid sid "
    "matriculationnumber matricnumber matricno registrationnumber regno rollnumber rollno universityid orgdefinedid "
    "userid id",
    "section": "section sections sectionname sectionnumber sectionno coursesection classsection labsection 教学班 "
    "教学班名称 教学班号 教學班 班级 班级名称 班級 所在班级 行政班 行政班级 专业班级 自然班 班号 班别 班次 班 "
    "class classname group groups groupname tutorialgroup tutorial labgroup cohort 小组 分组 组别 组",
}
_RANKS = {column: {word: rank for rank, word in enumerate(words.split())} for column, words in _SYNONYMS.items()}
_REMARK = re.compile(r"[(\[【].*?[)\]】]")
_ROWS_SEARCHED = 50
_LONGEST_HEADING = 80
_HALVES: dict[Column, Column] = {"first_name": "last_name", "last_name": "first_name"}


class FileRow(NamedTuple):
    line: int
    cells: list[str]


class Header(NamedTuple):
    row: FileRow
    columns: dict[Column, int]
    canvas_id: int | None
    """In a Canvas gradebook, the column of Canvas's own number, which is no student ID."""

    @property
    def names_people(self) -> bool:
        return bool(self.columns.keys() - {"section", "login"})


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text))


@lru_cache(maxsize=1024)
def _readings(heading: str) -> tuple[str, str, str]:
    """From the most literal: all of it; without a remark in brackets; the Chinese half of a bilingual one."""
    plain = unicodedata.normalize("NFKC", heading).casefold()
    short = _bare(_REMARK.sub("", plain))
    return _bare(plain), short, "".join(character for character in short if not character.isascii())


def _candidates(column: Column, headings: Sequence[tuple[str, str, str]]) -> Iterator[tuple[int, int, int]]:
    for index, readings in enumerate(headings):
        for looseness, reading in enumerate(readings):
            if reading in _RANKS[column]:
                yield _RANKS[column][reading], looseness, index


def _as_header(row: FileRow) -> Header:
    headings = [_readings(cell[:_LONGEST_HEADING]) for cell in row.cells]
    literal = [readings[0] for readings in headings]
    canvas_id = literal.index("id") if "id" in literal and {"sisuserid", "sisloginid"} & {*literal} else None
    columns = {column: best[-1] for column in _RANKS if (best := min(_candidates(column, headings), default=None))}
    if canvas_id is not None and columns["student_id"] == canvas_id:
        del columns["student_id"]
    # Beside a surname, a bare "Name" is the given name.
    bare_name = "last_name" in columns and "name" in columns and literal[columns["name"]] in ("name", "名字")
    if bare_name and columns.setdefault("first_name", columns["name"]) == columns["name"]:
        del columns["name"]
    return Header(row, columns, canvas_id)


def _position(row: FileRow, wanted: str) -> int | None:
    """Of the column with this heading or, counted from 1, this number."""
    headings = [cell.strip().casefold() for cell in row.cells]
    if wanted.casefold() in headings:
        return headings.index(wanted.casefold())
    return {str(index + 1): index for index in range(len(headings))}.get(wanted)


def find_header(rows: Sequence[FileRow], assigned: Mapping[Column, str]) -> Header:
    """The row near the top that names the most columns; failing that, the first of the fullest. Titles stand above."""

    def merit(header: Header) -> tuple[int, int, int]:
        found = {header.row.cells[index].strip() for index in header.columns.values() if header.names_people}
        asked_for = sum(_position(header.row, each) is not None for each in assigned.values() if not each.isdigit())
        return asked_for, len(found), 0 if found else sum(bool(cell.strip()) for cell in header.row.cells)

    return max(map(_as_header, rows[:_ROWS_SEARCHED]), key=merit)


def assign_columns(header: Header, assigned: Mapping[Column, str]) -> Header:
    """The user's word replaces what the headings suggest."""
    chosen: dict[Column, int] = {}
    for column, wanted in assigned.items():
        if (position := _position(header.row, wanted)) is not None:
            chosen[column] = position
        elif wanted != NO_COLUMN:
            headings = ", ".join(filter(None, header.row.cells))[: _LONGEST_HEADING * 5]
            raise InvalidError(_("There is no such column. The columns are: %(names)s", names=headings), column)
    found = {
        column: position
        for column, position in header.columns.items()
        if column not in assigned and position not in chosen.values()
    }
    if "email" in assigned:
        found.pop("login", None)
    # Beside one half of a name, what was taken for the whole is the other half.
    for half, other in _HALVES.items():
        if half in chosen and "name" in found:
            whole = found.pop("name")
            found.setdefault(other, whole)
    return header._replace(columns=found | chosen)
