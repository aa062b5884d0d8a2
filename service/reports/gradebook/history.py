"""One student's record across a course's sets."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from service.attempts.models import Variant
from service.attempts.papers import Paper, papers_of
from service.attempts.scoring import Tally, standings, tallies
from service.people.courses.access import find_student
from service.people.courses.models import Member
from service.platform.site import Db
from service.reports.gradebook.grades import Grades, withheld_among
from service.reports.gradebook.schemas import AttemptOut, HistoryOut, ProblemRecord, SetRecord, StudentOut
from service.sets.models import ProblemSet, Question
from service.sets.terms import days_late, due_for, due_time


def history(db: Db, actor: Member, member_id: int) -> HistoryOut:
    student = find_student(db, actor, member_id)
    tries = defaultdict(list)
    for row in tallies(db, Variant.member_id == student.id):
        tries[row.question_id].append(row)
    grades = Grades(db, actor, Member.id == student.id)
    excuses = grades.excuses[student.id]
    papers = papers_of(db, student, grades.sets)
    sets = [_set_record(paper, tries, paper.problem_set.id in excuses) for paper in papers]
    counted = [each for each in sets if not each.excused and each.id not in grades.scheme.left_out]
    return HistoryOut(
        student=StudentOut.model_validate(student),
        dropped=student.dropped,
        total=sum(each.points * (each.score or 0) for each in counted),
        points=sum(each.points for each in counted),
        sets=sets,
        grade=grades.explain(student.id),
        grade_shown=grades.scheme.show_students,
        released_percent=grades.reckon(student.id, withheld_among(db, papers)).percent,
        excuses=excuses,
        titles={each.id: each.title for each in grades.every_set},
    )


def _set_record(paper: Paper, tries: Mapping[int, Sequence[Tally]], excused: bool) -> SetRecord:
    """`tries` are the student's, by question."""
    problem_set, sitting = paper.problem_set, paper.sitting
    asked = [question for question in problem_set.questions if question.id in tries]
    return SetRecord(
        id=problem_set.id,
        title=problem_set.title,
        points=problem_set.points,
        score=sitting.score if sitting else None,
        provisional=bool(sitting and sitting.provisional),
        extended=paper.terms.closes_at != problem_set.closes_at or paper.terms.due_at != due_time(problem_set, None),
        excused=excused,
        problems=[_problem_record(problem_set, each, tries[each.id]) for each in asked],
    )


def _problem_record(problem_set: ProblemSet, question: Question, tries: Sequence[Tally]) -> ProblemRecord:
    first = tries[0]
    standing = standings(problem_set, tries)[first.sitting_id][first.variant_id]
    due_at = due_time(problem_set, first.extended_to)
    return ProblemRecord(
        id=first.variant_id,
        title=question.numbered_heading,
        points=standing.points,
        score=standing.score,
        provisional=standing.provisional,
        overridden=standing.set_by == "override",
        void=first.void,
        attempts=[
            AttemptOut(
                submitted_at=each.submitted_at,
                score=max(each.score, each.floor),
                late=days_late(due_for(each.source, due_at), each.submitted_at, problem_set.course.zone) > 0,
                counts=each.submission_id == standing.submission_id and standing.set_by is None,
            )
            for each in tries
            if each.submission_id is not None
        ],
    )
