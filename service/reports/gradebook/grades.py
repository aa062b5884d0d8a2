"""The course grade: which sets count for a student, and what they come to."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, select

from service.attempts.models import Sitting
from service.attempts.papers import Paper, papers_of
from service.attempts.release import Visibility
from service.people.courses.models import Course, Member
from service.platform.rounding import round_half_up
from service.platform.site import Db
from service.reports.gradebook.arithmetic import Score, add_up, best_to_drop, hundredths, round_together
from service.reports.gradebook.excuses import excuses_of
from service.reports.gradebook.schemas import CategoryIn, CategoryPart, GradeOut, SetPart, Status
from service.reports.gradebook.schemes import scheme_for
from service.sets.actions import sets_of
from service.sets.models import Extension, ProblemSet
from service.sets.terms import Terms, last_moment, terms_from


class Earned(NamedTuple):
    share: float
    provisional: bool


class Reckoning(NamedTuple):
    """One student's grade. `sums` and `shares` run by category, and a share is None where nothing counts yet."""

    statuses: dict[int, Status]
    sums: list[Score]
    shares: list[float | None]
    weights: list[float]
    """In per cent, with those of the empty categories spread over the others."""

    @property
    def parts(self) -> list[float]:
        return [weight * (share or 0) for weight, share in zip(self.weights, self.shares, strict=True)]

    @property
    def percent(self) -> float | None:
        return round_half_up(sum(self.parts)) if any(self.weights) else None

    @property
    def category_percents(self) -> list[float | None]:
        return [None if share is None else round_half_up(100 * share) for share in self.shares]


def _sets_with_scores(db: Db, course_id: int) -> set[int]:
    scored = (
        select(Sitting.id)
        .join(Sitting.member)
        .where(Sitting.set_id == ProblemSet.id, Sitting.score.is_not(None), Member.role == "student")
    )
    return set(db.scalars(select(ProblemSet.id).where(ProblemSet.course_id == course_id, scored.exists())))


def _begun(db: Db, sets: Sequence[ProblemSet], with_scores: set[int]) -> list[ProblemSet]:
    def opened(each: ProblemSet) -> bool:
        return each.published and (each.opens_at is None or each.opens_at <= db.now)

    return [each for each in sets if each.questions and (each.id in with_scores or opened(each))]


def graded_sets(db: Db, actor: Member) -> list[ProblemSet]:
    """The sets that have a column: those that have opened, and any other on which a student has a score."""
    return _begun(db, sets_of(db, actor), _sets_with_scores(db, actor.course_id))


class Grades:
    """Those of the students whom `whose` selects, over the sets that `reader` may know of, in a fixed few queries."""

    def __init__(self, db: Db, reader: Member, whose: ColumnElement[bool]) -> None:
        self._now, with_scores = db.now, _sets_with_scores(db, reader.course_id)
        self.every_set = sets_of(db, reader)
        self.sets = _begun(db, self.every_set, with_scores)
        self.scheme = scheme_for(db, reader.course_id, self.sets)
        self.points = {each.id: each.points for each in self.sets}
        self.excuses = excuses_of(db, whose)
        self._left_out = set(self.scheme.left_out)
        by_points = CategoryIn.model_construct(name="", weight=100, drop_lowest=0, sets=list(self.points))
        self._categories = self.scheme.categories or [by_points]
        self.earned: dict[int, dict[int, Earned]] = defaultdict(dict)
        """By member, then by set."""
        self._own_time: dict[int, set[int]] = defaultdict(set)
        """By member, the sets that they can still do on time although the class cannot."""
        self._read_sittings(db, whose)
        self._to_come = self._not_yet_due(db, reader.course, whose, with_scores)

    def _read_sittings(self, db: Db, whose: ColumnElement[bool]) -> None:
        running = Sitting.started_at.is_not(None) & Sitting.finished_at.is_(None)
        stored = (
            select(Sitting.member_id, Sitting.set_id, Sitting.score, Sitting.provisional)
            .join(Sitting.member)
            .where(whose, Sitting.set_id.in_(self.points), Sitting.score.is_not(None) | running)
        )
        for member_id, set_id, share, provisional in db.connection().execute(stored):
            if share is None:
                self._own_time[member_id].add(set_id)
            else:
                self.earned[member_id][set_id] = Earned(share, provisional)

    def _in_time(self, terms: Terms) -> bool:
        due = terms.due_at or terms.closes_at
        return terms.not_yet_open(self._now) or (due is not None and self._now <= last_moment(due))

    def _not_yet_due(self, db: Db, course: Course, whose: ColumnElement[bool], with_scores: set[int]) -> set[int]:
        """For the class. Also notes who has time of their own."""
        # An exam that nobody has a score on was not held, or was sat on paper and is still to be entered.
        to_come = {each.id for each in self.sets if each.is_exam and each.id not in with_scores}
        if course.locked:
            return to_come
        anyone = Member(role="student", extra_time_percent=0)
        to_come |= {each.id for each in self.sets if self._in_time(terms_from(each, anyone, None))}
        extended = Extension.member_id == Member.id
        special = select(Member, Extension).outerjoin(Extension, extended)
        special = special.where(whose, (Member.extra_time_percent > 0) | Extension.member_id.is_not(None))
        extensions: dict[Member, dict[int, Extension]] = defaultdict(dict)
        for member, extension in db.execute(special):
            extensions[member] |= {extension.set_id: extension} if extension else {}
        for member, own in extensions.items():
            missed = (each for each in self.sets if each.id not in self.earned[member.id])
            self._own_time[member.id] |= {
                each.id for each in missed if self._in_time(terms_from(each, member, own.get(each.id)))
            }
        return to_come

    def reckon(self, member_id: int, withheld: Collection[int] = ()) -> Reckoning:
        earned, excused, own_time = self.earned[member_id], self.excuses[member_id], self._own_time[member_id]
        statuses: dict[int, Status] = {}
        counting: dict[int, Score] = {}
        for set_id, points in self.points.items():
            own = earned.get(set_id)
            if set_id in excused:
                statuses[set_id] = "excused"
            elif set_id in self._left_out:
                statuses[set_id] = "left-out"
            elif own is None and (set_id in self._to_come or set_id in own_time):
                statuses[set_id] = "to-come"
            elif set_id in withheld:
                statuses[set_id] = "withheld"
            else:
                statuses[set_id] = "counts" if own else "missing"
                counting[set_id] = Score(hundredths(own.share * points) if own else 0, hundredths(points) or 1)
        sums = []
        for category in self._categories:
            scores = {set_id: counting[set_id] for set_id in category.sets if set_id in counting}
            dropped = best_to_drop(scores, category.drop_lowest)
            statuses.update((set_id, "dropped") for set_id in dropped)
            sums.append(add_up(scores, dropped))
        weights = [each.weight if score.possible else 0 for each, score in zip(self._categories, sums, strict=True)]
        scale = 100 / (sum(weights) or 1)
        shares = [score.earned / score.possible if score.possible else None for score in sums]
        return Reckoning(statuses, sums, shares, [weight * scale for weight in weights])

    def explain(self, member_id: int, withheld: Collection[int] = ()) -> GradeOut:
        """Nothing in the result depends on a score in `withheld`, not even which other set is dropped."""
        reckoning = self.reckon(member_id, withheld)
        earned = {set_id: each for set_id, each in self.earned[member_id].items() if set_id not in withheld}
        parts = [
            SetPart(
                id=each.id,
                title=each.title,
                points=round_half_up(each.points),
                score=round_half_up(earned[each.id].share * each.points) if each.id in earned else None,
                provisional=each.id in earned and earned[each.id].provisional,
                status=reckoning.statuses[each.id],
            )
            for each in self.sets
        ]
        counted = [each for each in parts if each.id not in self._left_out]
        weights, gains = round_together(reckoning.weights), round_together(reckoning.parts)
        categories = [
            CategoryPart(
                name=category.name,
                weight=category.weight,
                drop_lowest=category.drop_lowest,
                sets=[each for each in counted if each.id in category.sets],
                earned=reckoning.sums[index].earned / 100,
                possible=reckoning.sums[index].possible / 100,
                percent=reckoning.category_percents[index],
                weight_now=weights[index],
                contribution=gains[index],
            )
            for index, category in enumerate(self._categories)
        ]
        return GradeOut(
            percent=reckoning.percent,
            provisional=any(each.provisional and each.status != "excused" for each in counted),
            categories=categories,
            left_out=[each for each in parts if each.id in self._left_out],
            excused=sorted(self.excuses[member_id].keys() & self.points),
        )


def withheld_among(db: Db, papers: Iterable[Paper]) -> set[int]:
    """The ids of the sets whose score the student may not see."""
    return {each.problem_set.id for each in papers if not Visibility(db, each).total}


def own_grade(db: Db, student: Member) -> GradeOut | None:
    """From the scores that the release rules show them. None for staff and guests, and where the grade is hidden."""
    if not student.is_student:
        return None
    grades = Grades(db, student, Member.id == student.id)
    if not grades.scheme.show_students:
        return None
    return grades.explain(student.id, withheld_among(db, papers_of(db, student, grades.sets)))
