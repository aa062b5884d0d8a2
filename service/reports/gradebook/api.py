from flask import Response

from service.people.courses.access import find_member
from service.platform.tables import FILE_REPLY, TableFormat
from service.platform.web.blueprints import api_blueprint
from service.platform.web.context import db, user
from service.reports.gradebook.book import Gradebook, course_book, set_book
from service.reports.gradebook.files import LmsFile, spreadsheet
from service.reports.gradebook.history import history
from service.reports.gradebook.schemas import (
    BookOut,
    HistoryOut,
    LmsCheck,
    LmsChoices,
    LmsFormat,
    Paging,
    StudentFilter,
)
from service.sets.actions import find_set

blueprint = api_blueprint("gradebook")

_LMS = "/courses/<id:course_id>/gradebook/<any(canvas, moodle, 'moodle-id'):lms>"


@blueprint.get("/courses/<id:course_id>/gradebook")
@blueprint.input(Paging, location="query", arg_name="query")
@blueprint.output(BookOut)
def get_gradebook(course_id: int, query: Paging) -> Gradebook:
    """List each student's points on each set"""
    return course_book(db(), find_member(db(), user(), course_id), query).page(query.page)


@blueprint.get("/courses/<id:course_id>/gradebook.<any(csv, xlsx):table_format>")
@blueprint.input(StudentFilter, location="query", arg_name="query")
@blueprint.doc(responses=FILE_REPLY)
def download_gradebook(course_id: int, table_format: TableFormat, query: StudentFilter) -> Response:
    """Download the gradebook as `csv` or `xlsx`"""
    return spreadsheet(course_book(db(), find_member(db(), user(), course_id), query), table_format)


@blueprint.get(_LMS)
@blueprint.input(LmsChoices, location="query", arg_name="query")
@blueprint.output(LmsCheck)
def check_lms_file(course_id: int, lms: LmsFormat, query: LmsChoices) -> LmsCheck:
    """See whom a file for `canvas`, `moodle` or `moodle-id` would leave out"""
    return LmsFile(db(), find_member(db(), user(), course_id), lms, query).check


@blueprint.get(f"{_LMS}.csv")
@blueprint.input(LmsChoices, location="query", arg_name="query")
@blueprint.doc(responses=FILE_REPLY)
def download_lms_file(course_id: int, lms: LmsFormat, query: LmsChoices) -> Response:
    """Download a file that `canvas`, `moodle` (by email) or `moodle-id` (by ID number) imports

    409 lists the students that it cannot identify and counts provisional scores, until you say what to do with them.
    """
    return LmsFile(db(), find_member(db(), user(), course_id), lms, query).download()


@blueprint.get("/courses/<id:course_id>/gradebook/students/<id:member_id>")
@blueprint.output(HistoryOut)
def get_history(course_id: int, member_id: int) -> HistoryOut:
    """Get one student's attempts on every set"""
    return history(db(), find_member(db(), user(), course_id), member_id)


@blueprint.get("/sets/<id:set_id>/scores")
@blueprint.input(Paging, location="query", arg_name="query")
@blueprint.output(BookOut)
def get_scores(set_id: int, query: Paging) -> Gradebook:
    """List each student's points on each problem of a set"""
    return set_book(db(), *find_set(db(), user(), set_id), query).page(query.page)


@blueprint.get("/sets/<id:set_id>/scores.<any(csv, xlsx):table_format>")
@blueprint.input(StudentFilter, location="query", arg_name="query")
@blueprint.doc(responses=FILE_REPLY)
def download_scores(set_id: int, table_format: TableFormat, query: StudentFilter) -> Response:
    """Download a set's scores as `csv` or `xlsx`"""
    return spreadsheet(set_book(db(), *find_set(db(), user(), set_id), query), table_format)
