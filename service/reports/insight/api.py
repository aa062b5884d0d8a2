from service.platform.web.blueprints import api_blueprint
from service.platform.web.context import db, user
from service.reports.insight.lookalikes import lookalikes
from service.reports.insight.report import set_insight
from service.reports.insight.schemas import InsightOut, LookalikesOut, MakersOut, SectionIn
from service.reports.insight.students_by_mistake import makers_of
from service.sets.actions import find_set

blueprint = api_blueprint("insight")


@blueprint.get("/sets/<id:set_id>/insight")
@blueprint.input(SectionIn, location="query", arg_name="query")
@blueprint.output(InsightOut)
def get_insight(set_id: int, query: SectionIn) -> InsightOut:
    """See how the class did on a set"""
    return set_insight(db(), *find_set(db(), user(), set_id), query.section)


@blueprint.get("/sets/<id:set_id>/lookalikes")
@blueprint.output(LookalikesOut)
def list_lookalikes(set_id: int) -> LookalikesOut:
    """List answers that fit another student's variant

    Evidence only: it changes no mark, and does not show who did what.
    """
    return lookalikes(db(), *find_set(db(), user(), set_id))


@blueprint.get("/sets/<id:set_id>/insight/mistakes/<mistake>")
@blueprint.input(SectionIn, location="query", arg_name="query")
@blueprint.output(MakersOut)
def list_makers(set_id: int, mistake: str, query: SectionIn) -> MakersOut:
    """List the students who made one mistake"""
    return makers_of(db(), *find_set(db(), user(), set_id), mistake, query.section)
