from datetime import timedelta

from sqlalchemy import select

from service.attempts.exams import hand_in_overdue
from service.attempts.locking import lock_sittings
from service.attempts.models import Sitting
from service.attempts.scoring import Change, problem_scores, rescore, standings, tallies_of
from service.platform.jobs.models import Job
from service.platform.jobs.queue import enqueue, every, task
from service.platform.site import Db
from service.sets.models import ProblemSet

every(timedelta(seconds=2))(hand_in_overdue)


@task("rescore-sets")
def rescore_sets(db: Db, job: Job) -> None:
    """One set after another. A migration queues it when a release changes how marks add up."""
    ahead = select(ProblemSet).where(ProblemSet.id > job.arguments.get("after", 0))
    if problem_set := db.scalar(ahead.order_by(ProblemSet.id).limit(1)):
        sittings = lock_sittings(db, Sitting.set_id == problem_set.id)
        if problem_set.course.locked:
            # Its totals must not move.
            found = standings(problem_set, tallies_of(db, sittings))
            for sitting in sittings:
                sitting.problem_scores = problem_scores(found[sitting.id])
        else:
            # Its readers may have either language.
            rescore(db, problem_set, sittings, Change("rules", None, "Scored again after an upgrade. 升级后重新计分。"))
        enqueue(db, job.task, {"after": problem_set.id}, lane=job.lane)
