"""Handing out inputs, and taking a program's outputs as a check or as an attempt."""

import secrets
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from sqlalchemy import delete, select

from problems import Mark, ProgramProblem, Result, UnreadableError
from service.attempts import actions as attempts
from service.attempts import release
from service.attempts.drafts import filled, require_taken, save_draft
from service.attempts.grading import Graded
from service.attempts.models import Variant
from service.attempts.papers import Work, find_work
from service.people.accounts.limits import Limit
from service.people.accounts.models import User
from service.people.courses.access import not_found, or_not_found
from service.platform.errors import ConflictError, InvalidError, RefusalError
from service.platform.i18n import _, language
from service.platform.jobs.models import Job
from service.platform.jobs.queue import enqueue
from service.platform.site import Db
from service.programs import views
from service.programs.models import Purpose, Run
from service.programs.schemas import RunOut

RUNS = Limit("program runs", 20, timedelta(minutes=1))
MARKING = "programs.mark"

Program = ProgramProblem[Any, Any]


def program_of(variant: Variant) -> Program:
    if not isinstance(problem := variant.problem, ProgramProblem):
        raise not_found()
    return problem


def find_program(db: Db, user: User, variant_id: int, *, lock: bool = False) -> Work:
    work = find_work(db, user, variant_id, lock=lock)
    program_of(work.variant)
    return work


def inputs(db: Db, user: User, variant_id: int, purpose: Purpose) -> dict[str, Any]:
    variant = find_work(db, user, variant_id).variant
    label = attempts.next_inputs(variant) if purpose == "submit" else f"check {secrets.token_hex(8)}"
    return program_of(variant).inputs(label)


def _readable(work: Work, sent: Mapping[str, str]) -> dict[str, str]:
    problem, answers = program_of(work.variant), filled(sent)
    problem.check_parts(answers)
    for name, typed in answers.items():
        try:
            problem.read(problem.parts[name], typed)
        except UnreadableError as error:
            raise InvalidError(error.cause.render(language()), "answers") from None
    return answers


def latest_run(db: Db, variant_id: int, purpose: Purpose) -> Run | None:
    return db.scalar(select(Run).filter_by(variant_id=variant_id, purpose=purpose).order_by(Run.id.desc()).limit(1))


def _forget_runs(db: Db, work: Work, purpose: Purpose) -> None:
    db.execute(delete(Run).filter_by(variant_id=work.variant.id, purpose=purpose))


def _queued(db: Db, work: Work, purpose: Purpose, answers: Mapping[str, str]) -> RunOut:
    _forget_runs(db, work, purpose)
    run = Run(variant_id=work.variant.id, purpose=purpose, state="waiting", received_at=db.now, answers=answers)
    db.add(run)
    db.flush()
    enqueue(db, MARKING, {"run": run.id}, lane=MARKING)
    return views.waiting(run)


def checks_are_marked(db: Db, work: Work) -> bool:
    """Only where submitting would show as much and cost nothing. Otherwise a check would get round the rules."""
    shown = release.shown(db, work)
    return shown.telling or (shown.feedback and attempts.attempts_left(work) is None)


def check(db: Db, user: User, variant_id: int, sent: Mapping[str, str]) -> RunOut:
    RUNS.spend(db, user.id)
    work = find_program(db, user, variant_id)
    problem, answers = program_of(work.variant), _readable(work, sent)
    if not checks_are_marked(db, work):
        why = _("Nothing was submitted. Under this set's rules, only a submission has its numbers marked.")
        return views.unmarked(problem, answers, why)
    if result := problem.grade_if_quick(answers):
        return views.checked(problem, result.parts)
    return _queued(db, find_program(db, user, variant_id, lock=True), "check", answers)


def submit(db: Db, user: User, variant_id: int, sent: Mapping[str, str]) -> RunOut:
    """In an exam, which is handed in as a whole, the outputs become the draft."""
    RUNS.spend(db, user.id)
    work = find_program(db, user, variant_id)
    problem, answers = program_of(work.variant), _readable(work, sent)
    if not answers:
        names = ", ".join(problem.parts)
        raise InvalidError(_("None of the functions is written yet: %(names)s.", names=names), "answers")
    if work.paper and work.paper.problem_set.is_exam:
        work = find_program(db, user, variant_id, lock=True)
        attempts.require_unused_inputs(work.variant, answers)
        save_draft(db, work, answers, None)
        return views.unmarked(problem, answers, _("Saved as your answer. It is handed in with the exam."))
    result = problem.grade_if_quick(answers)
    work = find_program(db, user, variant_id, lock=True)
    if (run := latest_run(db, variant_id, "submit")) and run.state == "waiting":
        if run.answers != answers:
            raise ConflictError(_("Your last submission is still being marked. Try again in a moment."))
        return views.waiting(run)
    if result:
        attempts.submit(db, work, answers, graded=Graded(problem, answers, result))
        _forget_runs(db, work, "submit")
    elif not (work.variant.submissions and work.variant.submissions[-1].answers == answers):
        require_taken(db, work, answers)
        attempts.require_attempt_left(work)
        attempts.require_unused_inputs(work.variant, answers)
        return _queued(db, work, "submit", answers)
    return views.submitted(db, work)


def outcome(db: Db, user: User, variant_id: int, run_id: int) -> RunOut:
    # The run first: once it is done, its submission is there to be read.
    run = or_not_found(db.scalar(select(Run).filter_by(id=run_id, variant_id=variant_id)))
    work = find_program(db, user, variant_id)
    if run.state != "done":
        return views.waiting(run)
    if run.purpose == "submit":
        return views.submitted(db, work)
    marks = {name: Mark.from_json(mark) for name, mark in run.marks.items()}
    return views.checked(program_of(work.variant), marks if checks_are_marked(db, work) else {})


def _store(db: Db, run: Run, variant: Variant, result: Result) -> None:
    """By the rules as they were when it arrived, so that the queue makes no work late."""
    db.now, owner = run.received_at, db.get(User, variant.member.user_id) if variant.member.user_id else None
    work = find_work(db, or_not_found(owner), variant.id, lock=True)
    attempts.submit(db, work, run.answers, graded=Graded(variant.problem, run.answers, result))


def mark_run(db: Db, job: Job) -> None:
    run = db.get(Run, job.arguments["run"])
    if not run or run.state != "waiting":
        return
    variant = db.get_one(Variant, run.variant_id)
    result = variant.problem.grade(run.answers)
    try:
        if run.purpose == "submit":
            _store(db, run, variant, result)
    except RefusalError:
        run.state = "refused"
    else:
        run.state, run.answers = "done", {}
        run.marks = result.to_json(None)["parts"] if run.purpose == "check" else {}
