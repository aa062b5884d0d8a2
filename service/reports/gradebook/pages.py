from flask import render_template, request
from flask.typing import ResponseReturnValue

from service.people.courses.access import find_member
from service.platform.i18n import N_
from service.platform.schemas import ModelT, validate
from service.platform.tables import TableFormat
from service.platform.web.blueprints import page_blueprint
from service.platform.web.context import db, user
from service.platform.web.navigation import STAFF, add_entry
from service.reports.gradebook.book import Gradebook, course_book, set_book
from service.reports.gradebook.files import LmsFile, spreadsheet
from service.reports.gradebook.grades import graded_sets
from service.reports.gradebook.history import history
from service.reports.gradebook.schemas import LmsChoices, LmsFormat, Paging, StudentFilter
from service.sets.actions import find_set

blueprint = page_blueprint("gradebook")
add_entry("course", 30, "gradebook.course", N_("Gradebook"), STAFF)
add_entry("set", 40, "gradebook.scores", N_("Scores"), STAFF)

_LMS = "/courses/<id:course_id>/gradebook/<any(canvas, moodle, 'moodle-id'):lms>"


def _query(model: type[ModelT]) -> ModelT:
    """A form sends its empty fields too."""
    return validate(model, {name: value for name, value in request.args.items() if value})


def _chosen(query: StudentFilter) -> dict[str, str]:
    """What a link must carry to keep the same students in the same order."""
    return query.model_dump(include=set(StudentFilter.model_fields), exclude_defaults=True)


def _show(template: str, book: Gradebook, query: Paging, **context: object) -> str:
    page = min(query.page or 1, book.pages)
    return render_template(template, book=book.page(page), page=page, query=query, chosen=_chosen(query), **context)


@blueprint.get("/courses/<id:course_id>/gradebook")
def course(course_id: int) -> ResponseReturnValue:
    actor, query = find_member(db(), user(), course_id), _query(Paging)
    book = course_book(db(), actor, query)
    return _show("gradebook/course.html", book, query, actor=actor)


@blueprint.get("/courses/<id:course_id>/gradebook.<any(csv, xlsx):table_format>")
def course_file(course_id: int, table_format: TableFormat) -> ResponseReturnValue:
    return spreadsheet(course_book(db(), find_member(db(), user(), course_id), _query(StudentFilter)), table_format)


@blueprint.get(_LMS)
def lms_check(course_id: int, lms: LmsFormat) -> ResponseReturnValue:
    actor, query = find_member(db(), user(), course_id), _query(LmsChoices)
    check, sets = LmsFile(db(), actor, lms, query).check, graded_sets(db(), actor)
    return render_template(
        "gradebook/lms.html", actor=actor, lms=lms, check=check, sets=sets, query=query, chosen=_chosen(query)
    )


@blueprint.get(f"{_LMS}.csv")
def lms_file(course_id: int, lms: LmsFormat) -> ResponseReturnValue:
    return LmsFile(db(), find_member(db(), user(), course_id), lms, _query(LmsChoices)).download()


@blueprint.get("/courses/<id:course_id>/gradebook/students/<id:member_id>")
def student(course_id: int, member_id: int) -> ResponseReturnValue:
    actor = find_member(db(), user(), course_id)
    return render_template("gradebook/student.html", actor=actor, history=history(db(), actor, member_id))


@blueprint.get("/sets/<id:set_id>/scores")
def scores(set_id: int) -> ResponseReturnValue:
    (actor, problem_set), query = find_set(db(), user(), set_id), _query(Paging)
    book = set_book(db(), actor, problem_set, query)
    return _show("gradebook/scores.html", book, query, actor=actor, problem_set=problem_set)


@blueprint.get("/sets/<id:set_id>/scores.<any(csv, xlsx):table_format>")
def scores_file(set_id: int, table_format: TableFormat) -> ResponseReturnValue:
    return spreadsheet(set_book(db(), *find_set(db(), user(), set_id), _query(StudentFilter)), table_format)
