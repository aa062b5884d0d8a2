"""What is printed for one person, and the code that ties it to its key."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from random import Random
from typing import NamedTuple
from unicodedata import normalize

from problems import AnyProblem, Convention
from service.people.courses.models import Member
from service.reports.printing.seeded import draw_question
from service.reports.printing.tracking import ProgressTracker
from service.sets.models import ProblemSet, Question
from service.sets.pools import one_paper
from service.sets.schemas import SetIn

_SIGNS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
"""None that is misread for another."""
_LENGTH = 5
_SCRAMBLE = 17_693_789
"""Shares no factor with the number of codes, so numbers in a row get distinct codes that look nothing alike."""


class PrintedProblem(NamedTuple):
    problem: AnyProblem
    points: float
    position: int | None = None
    """Its number in the set, and so its column among the scores, where sheets differ in their order."""


@dataclass(frozen=True, slots=True)
class Sheet:
    code: str
    student: Member | None
    problems: Sequence[PrintedProblem]


def code_of(number: int) -> str:
    scrambled = number * _SCRAMBLE
    return "".join(_SIGNS[scrambled // len(_SIGNS) ** index % len(_SIGNS)] for index in range(_LENGTH))


def number_of(typed: str) -> int | None:
    """The inverse of `code_of`, whatever the case, width or spacing."""
    code = "".join(filter(str.isalnum, normalize("NFKC", typed))).upper()
    if len(code) != _LENGTH or not set(code) <= set(_SIGNS):
        return None
    codes = len(_SIGNS) ** _LENGTH
    scrambled = sum(_SIGNS.index(sign) * len(_SIGNS) ** index for index, sign in enumerate(code))
    return int(scrambled * pow(_SCRAMBLE, -1, codes) % codes)


def printed(problem_set: ProblemSet, question: Question, problem: AnyProblem) -> PrintedProblem:
    reordered = problem_set.shuffle or problem_set.pool_draws
    return PrintedProblem(problem, question.points, question.position if reordered else None)


def _dealt(recipe: SetIn, row: Sequence[PrintedProblem], chance: Random) -> list[PrintedProblem]:
    own = {id(question): problem for question, problem in zip(recipe.questions, row, strict=True)}
    dealt = [own[id(each)] for each in one_paper(recipe.questions, recipe.pools, lambda _question: chance.random())]
    return chance.sample(dealt, len(dealt)) if recipe.shuffle else dealt


def seeded_sheets(recipe: SetIn, convention: Convention, seed: int, count: int, track: ProgressTracker) -> list[Sheet]:
    """With no database. Codes follow the variants, so a key from another seed or an edited file matches no sheet."""
    columns = [
        [
            PrintedProblem(problem, question.points)
            for problem in draw_question(question, number, convention, seed, count)
        ]
        for number, question in enumerate(track(recipe.questions), 1)
    ]
    digest = sha256()
    for column in columns:
        for each in column:
            digest.update(each.problem.given.model_dump_json().encode())
    if recipe.pools or recipe.shuffle:
        digest.update(repr((seed, recipe.pools, recipe.shuffle, [each.pool for each in recipe.questions])).encode())
    first = int.from_bytes(digest.digest()[:8])
    chance, rows = Random(seed), zip(*columns, strict=True)  # noqa: S311 - the seed must give the same sheets again
    return [Sheet(code_of(first + index), None, _dealt(recipe, row, chance)) for index, row in enumerate(rows)]
