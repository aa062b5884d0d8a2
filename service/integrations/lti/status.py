"""What an instructor sees of a course's connection, and can do about it."""

from collections import defaultdict
from typing import get_args

from sqlalchemy import func, select, tuple_

from service.attempts.models import Sitting
from service.integrations.lti.contexts import find_connection
from service.integrations.lti.grades import owe
from service.integrations.lti.messages import COLUMN_SCOPE, SCORE_SCOPE
from service.integrations.lti.models import Context, Grade, GradeState, LineItem
from service.integrations.lti.platforms import require_enabled
from service.integrations.lti.schemas import ConnectionOut, GradeFailure, SetStatus
from service.integrations.lti.sync import start_sync
from service.people.courses.access import require_unlocked
from service.people.courses.models import Member
from service.platform.jobs.queue import hurry_lane
from service.platform.site import Db
from service.sets.models import ProblemSet

_MOST_FAILURES = 100


def describe(db: Db, context: Context) -> ConnectionOut:
    grades = (
        select()
        .select_from(Grade)
        .join(LineItem)
        .join(LineItem.problem_set)
        .join(Sitting, Sitting.id == Grade.sitting_id)
        .join(Sitting.member)
        .where(LineItem.context_id == context.id, Member.role == "student", ~Member.dropped)
    )
    counts: dict[int, dict[GradeState, int]] = defaultdict(lambda: dict.fromkeys(get_args(GradeState), 0))
    failure_count = 0
    counted = grades.add_columns(ProblemSet.id, Grade.state, func.count(), func.count(Grade.error))
    for set_id, state, count, failed in db.execute(counted.group_by(ProblemSet.id, Grade.state)):
        counts[set_id][state] = count
        failure_count += failed
    failures = db.execute(
        grades.add_columns(ProblemSet.id.label("set_id"), ProblemSet.title, Member.id.label("member_id"), Member.name)
        .add_columns(Grade.error, Grade.state, Grade.due_at)
        .where(Grade.error.is_not(None))
        .order_by(Grade.state, ProblemSet.id, Member.name)
        .limit(_MOST_FAILURES)
    ).mappings()
    sets = db.execute(
        select(ProblemSet.id, ProblemSet.title, func.count(LineItem.id), func.max(LineItem.maximum))
        .outerjoin(LineItem)
        .where(ProblemSet.course_id == context.course_id)
        .group_by(ProblemSet.id)
        .order_by(ProblemSet.id)
    )
    return ConnectionOut(
        platform=context.platform.name,
        enabled=context.platform.enabled,
        title=context.title,
        offers_roster=context.roster_url is not None,
        takes_grades=SCORE_SCOPE in context.scopes,
        takes_columns=context.columns_url is not None and COLUMN_SCOPE in context.scopes,
        roster_synced_at=context.roster_synced_at,
        roster_error=context.roster_error,
        columns_error=context.columns_error,
        sets=[
            SetStatus(set_id=each, title=title, columns=columns, maximum=maximum, grades=counts[each])
            for each, title, columns, maximum in sets
        ],
        failure_count=failure_count,
        failures=[
            GradeFailure(**row, next_try_at=row["due_at"] if row["state"] == "waiting" else None) for row in failures
        ],
    )


def sync_now(db: Db, actor: Member) -> None:
    context = find_connection(db, actor)
    require_enabled(context.platform)
    require_unlocked(actor.course)
    start_sync(db, context)
    hurry_lane(db, context.platform.lane)


def retry_failures(db: Db, actor: Member) -> None:
    context = find_connection(db, actor)
    failed = select(Grade.line_item_id, Grade.sitting_id).where(Grade.error.is_not(None))
    owe(db, (LineItem.context_id == context.id) & tuple_(LineItem.id, Sitting.id).in_(failed))
    hurry_lane(db, context.platform.lane)


def send_again(db: Db, actor: Member, problem_set: ProblemSet) -> None:
    """Every score of a set, as after someone has edited its column in the LMS."""
    owe(db, (LineItem.context_id == find_connection(db, actor).id) & (LineItem.set_id == problem_set.id))
