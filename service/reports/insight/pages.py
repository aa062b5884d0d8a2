from flask import render_template, request
from flask.typing import ResponseReturnValue

from problems import histogram
from service.platform.i18n import N_
from service.platform.schemas import validate
from service.platform.web.blueprints import page_blueprint
from service.platform.web.context import db, user
from service.platform.web.navigation import STAFF, add_entry
from service.reports.insight.lookalikes import lookalikes
from service.reports.insight.report import set_insight
from service.reports.insight.schemas import SectionIn
from service.reports.insight.students_by_mistake import makers_of
from service.sets.actions import find_set

blueprint = page_blueprint("insight")
add_entry("set", 45, "insight.report", N_("Insight"), STAFF)


@blueprint.get("/sets/<id:set_id>/insight")
def report(set_id: int) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id)
    section = validate(SectionIn, request.args.to_dict()).section
    insight = set_insight(db(), actor, problem_set, section)
    return render_template(
        "insight/report.html",
        actor=actor,
        problem_set=problem_set,
        section=section,
        insight=insight,
        histogram=histogram,
    )


@blueprint.get("/sets/<id:set_id>/lookalikes")
def evidence(set_id: int) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id)
    found = lookalikes(db(), actor, problem_set)
    return render_template("insight/lookalikes.html", actor=actor, problem_set=problem_set, found=found)


@blueprint.get("/sets/<id:set_id>/insight/mistakes/<mistake>")
def makers(set_id: int, mistake: str) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id)
    section = validate(SectionIn, request.args.to_dict()).section
    found = makers_of(db(), actor, problem_set, mistake, section)
    return render_template("insight/makers.html", actor=actor, problem_set=problem_set, section=section, makers=found)
