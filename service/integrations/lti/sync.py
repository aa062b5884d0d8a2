"""Keeping up with a course's roster and columns. A job reads one page and queues the next, to stay in its lease."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from math import isclose

from sqlalchemy import delete, select, update

from service.integrations.lti import calls
from service.integrations.lti.calls import PlatformError, read
from service.integrations.lti.contexts import lock_context
from service.integrations.lti.grades import owe
from service.integrations.lti.links import note_column
from service.integrations.lti.messages import COLUMN_SCOPE, READ_COLUMN_SCOPE, ROSTER_SCOPE, LmsColumn, LmsRoster
from service.integrations.lti.models import Context, LineItem, SetKey
from service.integrations.lti.people import drop_unlisted, take_roster_page
from service.people.courses.models import Course
from service.platform.db import Json
from service.platform.jobs.models import Job
from service.platform.jobs.queue import enqueue, hold_lane
from service.platform.outbound import Reply
from service.platform.site import Db
from service.sets.actions import points_of_sets

ROSTER_TASK, COLUMNS_TASK, RESIZE_TASK = "lti.roster", "lti.columns", "lti.resize"

_PERIOD = timedelta(hours=1)
_IDLE_AFTER = timedelta(days=30)
_MOST_TRIES = 6
"""Together well under `_PERIOD`, after which a new reading starts anyway."""
_MOST_PAGES = 1000

Step = Callable[[Db, Context, Job], None]


def _reading_scope(context: Context) -> str | None:
    return next((scope for scope in (COLUMN_SCOPE, READ_COLUMN_SCOPE) if scope in context.scopes), None)


def _queue(db: Db, context: Context, task: str, arguments: Json) -> None:
    enqueue(db, task, {**arguments, "context": context.id}, lane=context.platform.lane)


def start_sync(db: Db, context: Context) -> None:
    context.sync_due_at = db.now + _PERIOD if db.now < context.launched_at + _IDLE_AFTER else None
    if context.course.locked or not context.platform.enabled:
        return
    queued = select(Job.task).filter_by(lane=context.platform.lane)
    running = set(db.scalars(queued.where(Job.arguments["context"].as_integer() == context.id)))
    lists = {ROSTER_TASK: context.roster_url, COLUMNS_TASK: _reading_scope(context) and context.columns_url}
    for task, url in lists.items():
        if url and task not in running:
            first = calls.with_query(url, limit="100")
            _queue(db, context, task, {"url": first, "since": db.now.isoformat(), "page": 1})


def start_due_syncs(db: Db) -> None:
    due = Context.sync_due_at <= db.now
    for context_id in db.scalars(select(Context.id).where(due)).all():
        if context := lock_context(db, Context.id == context_id, due):
            start_sync(db, context)
        db.commit()


def _may_resize(context: Context) -> bool:
    # Given a new maximum, Moodle turns the column's empty grades into zeros. Left alone, it keeps each one's share.
    return COLUMN_SCOPE in context.scopes and context.product != "moodle"


def start_resizes(db: Db) -> None:
    """For the columns of sets whose total has changed."""
    going_on = select(LineItem.id, LineItem.set_id, LineItem.points).join(Context).join(Course)
    columns = db.execute(going_on.where(~Course.locked)).all()
    totals = points_of_sets(db, {column.set_id for column in columns})
    for item_id, set_id, before in columns:
        points = totals.get(set_id, before)
        if isclose(points, before, abs_tol=1e-6) or not (item := db.get(LineItem, item_id)):
            continue
        first_to_see = update(LineItem).filter_by(id=item.id, points=before).values(points=points)
        if db.scalar(first_to_see.returning(LineItem.id)) and _may_resize(item.context):
            _queue(db, item.context, RESIZE_TASK, {"item": item.id, "before": before})
        db.commit()


def _run(step: Step, error_field: str, most_tries: int, db: Db, job: Job) -> timedelta | None:
    """Runs a step as a job, keeping its failure in a field of the context for the instructor to see."""
    context = db.get(Context, job.arguments["context"])
    if context is None or not context.platform.enabled:
        return None
    try:
        step(db, context, job)
    except PlatformError as error:
        setattr(context, error_field, str(error))
        if error.pause:
            hold_lane(db, job.lane, error.pause)
        return None if error.is_final or job.tries >= most_tries else error.wait_after(job.tries)
    setattr(context, error_field, None)
    return None


def _turn_page(db: Db, context: Context, job: Job, reply: Reply, **carried: object) -> bool:
    """Queue the next page, and say whether there is one."""
    url, page = calls.next_page(job.arguments["url"], reply), job.arguments["page"] + 1
    if url and page > _MOST_PAGES:
        raise PlatformError(f"the list goes on for more than {_MOST_PAGES} pages", status=reply.status)
    if url:
        _queue(db, context, job.task, {**job.arguments, **carried, "url": url, "page": page})
    return url is not None


def _read_roster(db: Db, context: Context, job: Job) -> None:
    reply = calls.ask(db, context.platform, ROSTER_SCOPE, "GET", job.arguments["url"], calls.ROSTER)
    entries = read(reply, LmsRoster).members
    lock_context(db, Context.id == context.id)
    listed = job.arguments.get("listed", 0) + take_roster_page(db, context, entries)
    if _turn_page(db, context, job, reply, listed=listed):
        return
    # A roster with nobody on it is a fault in the LMS, not a course that everyone has left.
    if listed:
        drop_unlisted(db, context, datetime.fromisoformat(job.arguments["since"]))
    context.roster_synced_at = db.now


def _read_columns(db: Db, context: Context, job: Job) -> None:
    """Finds the columns of links that nobody has opened yet, and forgets those that were deleted."""
    scope = _reading_scope(context) or READ_COLUMN_SCOPE
    reply = calls.ask(db, context.platform, scope, "GET", job.arguments["url"], calls.COLUMNS)
    columns = read(reply, list[LmsColumn])
    lock_context(db, Context.id == context.id)
    keys = {key.key: key for key in db.scalars(select(SetKey).filter_by(context_id=context.id))}
    known = {item.url: item for item in db.scalars(select(LineItem).filter_by(context_id=context.id))}
    for column in columns:
        key = keys.get(column.set_key or "")
        if item := known.get(column.url) or (key and note_column(db, context, key, column.url)):
            if item.maximum not in (None, column.maximum):
                # An LMS scales a score as it arrives, and may not scale it again.
                owe(db, LineItem.id == item.id)
            item.maximum, item.listed_at = column.maximum, db.now
    if not _turn_page(db, context, job, reply):
        since = datetime.fromisoformat(job.arguments["since"])
        # Open edX keeps a list for each component, so a list speaks only for the columns under its own address.
        under_it = LineItem.url.startswith(job.arguments["url"].partition("?")[0].rstrip("/") + "/", autoescape=True)
        db.execute(delete(LineItem).where(LineItem.context_id == context.id, LineItem.listed_at < since, under_it))


def _resize_column(db: Db, context: Context, job: Job) -> None:
    """A column follows its set's total, unless the instructor has given it a maximum of their own."""
    item = db.get(LineItem, job.arguments["item"])
    if item is None:
        return
    reply = calls.ask(db, context.platform, COLUMN_SCOPE, "GET", item.url, calls.COLUMN)
    item.maximum = read(reply, LmsColumn).maximum
    if isclose(item.maximum or 0, job.arguments["before"], abs_tol=0.005):
        # A PUT replaces the whole column.
        resized = {**read(reply, Json), "scoreMaximum": item.points}
        calls.ask(db, context.platform, COLUMN_SCOPE, "PUT", item.url, calls.COLUMN, resized)
        item.maximum = item.points
    owe(db, LineItem.id == item.id)


read_roster = partial(_run, _read_roster, "roster_error", _MOST_TRIES)
read_columns = partial(_run, _read_columns, "columns_error", _MOST_TRIES)
resize_column = partial(_run, _resize_column, "columns_error", 30)
