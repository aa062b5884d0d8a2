"""One slip in a value that is not asked can spoil several parts. It is found from the answers that read it."""

from collections.abc import Sequence

import numpy as np

from problems.marking.student_work import FAINT, WITNESSES, StudentWork
from problems.marking.task import BY_HAND, AskedStep, follow
from problems.worksheet.arithmetic import BATCHES

_LARGEST = 16
"""Entries of an unasked value in which a slip is looked for."""
_NUDGE = 1e-6
_ITERATIONS = 6


def share_one_slip(student_work: StudentWork, spoiled: Sequence[str]) -> bool:
    """Whether one wrong value of one unasked step explains all these parts."""
    task = student_work.task
    for step in task.asked[spoiled[0]].route[:-1] if task.sheet.length <= BY_HAND else ():
        readers = [each for each in task.readers[step.id] if each.step.id in student_work.answers]
        enough = len(readers) >= WITNESSES and {each.step.id for each in readers} >= {*spoiled}
        if enough and student_work.budget > 0 and _agree_on(student_work, step.id, readers):
            return True
    return False


def _agree_on(student_work: StudentWork, unasked: str, readers: Sequence[AskedStep]) -> bool:
    """Whether their answers follow from some value of that step, and are not all 0. Gauss–Newton finds it."""
    answers = {each.step.id: student_work.answers[each.step.id] for each in readers}
    widths = np.hstack(
        [np.full(value.size, student_work.tolerances[name].width + 1e-12) for name, value in answers.items()]
    )
    typed, value = (
        np.hstack([answer.ravel() for answer in answers.values()]) / widths,
        np.array(student_work.own[unasked]),
    )
    if value.size > min(_LARGEST, typed.size - 1) or not abs(typed).max() > FAINT:
        return False
    routes = [tuple(step for step in each.route if step.id != unasked) for each in readers]
    batch = {name: student_work.own[name][..., None] for route in routes for step in route for name in step.inputs}
    nudges = _NUDGE * np.eye(value.size, value.size + 1, 1).reshape(*value.shape, -1)
    miss = np.inf
    for _ in range(_ITERATIONS):
        student_work.budget -= 2 * sum(map(len, routes))
        batch[unasked] = value[..., None] + nudges
        found = np.vstack([follow(route, batch, BATCHES).reshape(-1, value.size + 1) for route in routes])
        found /= widths[:, None]
        before, miss = miss, abs(typed - found[:, 0]).max()
        if miss <= 1 or not (np.isfinite(found).all() and miss < 0.9 * before):
            break
        slopes = (found[:, 1:] - found[:, :1]) / _NUDGE
        value = value + np.linalg.lstsq(slopes, typed - found[:, 0])[0].reshape(value.shape)
    return bool(miss <= 1)
