"""A class of simulated students sits many variants; the rates say how fairly it was marked."""

import random
from collections import defaultdict
from copy import deepcopy
from statistics import fmean

import problems
from tests.problems.marking.students import BACKWARD_MISTAKES, FORWARD_MISTAKES, GATES, Backward, Forward

OTHER_BOOK = problems.Convention(layout="separate", biases=2, update="writes-new", reset="after", peepholes=True)
SETTINGS = {
    "default": ({}, problems.Convention()),
    "1 step": ({"steps": 1}, problems.Convention()),
    "no bias": ({}, problems.Convention(biases=0)),
    "5 steps, no bias": ({"steps": 5}, problems.Convention(biases=0)),
    "hidden 3, inputs 2": ({"hidden": 3, "inputs": 2, "steps": 3}, problems.Convention()),
    "another book": ({"inputs": 2}, OTHER_BOOK),
}
LONG_BACKWARD = {"deltas and update": ({"deltas": True, "update": True, "hidden": 2}, OTHER_BOOK)}


def _slip(rng):
    """One entry moves by 0.005 to 0.3: a misread digit, a dropped carry."""
    by = rng.choice((-1, 1)) * 10 ** rng.uniform(-2.3, -0.5)

    def change(vector):
        place = rng.randrange(len(vector))
        return [entry + by * (index == place) for index, entry in enumerate(vector)]

    return change


def _miscopied(network, rng):
    """The network with one number's sign changed, its last two digits exchanged, or another's value in its place."""
    copy = deepcopy(network)
    gates = (value for gate in copy["weights"].values() for value in gate.values())
    arrays = [*gates, *(copy[name] for name in ("h0", "c0", "x") if name in copy)]
    rows = [row for array in arrays for row in (array if isinstance(array[0], list) else [array])]
    places = [(row, index) for row in rows for index in range(len(row))]
    place = rng.randrange(len(places))
    (row, index), (beside, other) = places[place], places[place - 1 if place else 1]
    digits = f"{row[index]:.2f}"
    row[index] = rng.choice((-row[index], float(digits[:-2] + digits[-1] + digits[-2]), beside[other]))
    return copy


def _sit(problem, rng):
    """What happened on one variant, as (measure, outcome) pairs."""
    network = problem.to_json()["given"]
    forward, gates = problem.topic == "forward", GATES[network["cell"]]
    student = Forward if forward else Backward

    def graded(**habits):
        return problem.grade(student(network, **habits).work().answers(problem.parts))

    yield "honest: all correct", all(mark.status == "correct" for mark in graded().parts.values())
    slipped = rng.choice(list(problem.parts))
    marks = graded(changes={slipped: _slip(rng)}).parts
    yield "slip: costs once", [name for name, mark in marks.items() if mark.credit < 1] == [slipped]
    yield "slip: given a name", marks[slipped].mistake is not None
    # So rare an event needs more slips than there are variants.
    more = random.Random(str(network))
    for name in more.choices(list(problem.parts), k=3):
        yield "slip: given a name", graded(changes={name: _slip(more)}).parts[name].mistake is not None

    exact = student(network, places=15).work().sheet
    for number in ("0", "1", "0.5"):
        yield f"sheet of {number}", problem.grade({n: ", ".join([number] * len(exact[n])) for n in problem.parts}).score

    copied = _miscopied(network, rng)
    if forward and (marks := problem.grade(Forward(copied).work().answers(problem.parts))).score < 1:
        charged = [mark for mark in marks.parts.values() if mark.credit < 1]
        yield "miscopy: named and charged once", len(charged) == 1 and bool(charged[0].mistake)

    def invent(vector):
        return [rng.uniform(0.05, 0.95) for _ in vector]

    if forward and len(gates) > 1:
        yield "invented gates", graded(changes={name: invent for name in problem.parts if name[0] in gates}).score
    if not forward and len(states := [name for name in problem.parts if name[:2] in ("dh", "dc")]) > 1:
        yield "invented deltas", graded(changes=dict.fromkeys(states, invent)).score
    if not forward:
        marks = graded(changes={f"da_{rng.choice(gates)}{rng.randint(1, len(network['x']))}": _slip(rng)}).parts
        yield "slip in a delta: costs once", sum(mark.credit < 1 for mark in marks.values()) <= 1

    borrow = (*rng.sample(gates, 2), rng.choice((("W", "U", "b", "bu"), ("W", "U")))) if len(gates) > 1 else None
    for mistake in (FORWARD_MISTAKES if forward else BACKWARD_MISTAKES)[network["cell"]]:
        for once, measure in ((None, f"{mistake} throughout"), (rng.randint(1, len(network["x"])), f"{mistake} once")):
            sheet = student(network, mistake, places=15, borrow=borrow, once=once).work().sheet
            if any(abs(a - b) > 1e-12 for name in problem.parts for a, b in zip(sheet[name], exact[name], strict=True)):
                result = graded(mistake=mistake, borrow=borrow, once=once)
                named = {mark.mistake for mark in result.parts.values()} - {None}
                yield f"{measure}: costs", result.score < 1
                yield f"{measure}: named", mistake in named
                yield f"{measure}: misnamed", bool(named - {mistake})


def running_rates(kind, *sittings):
    """The rates so far after each sitting, which is a count of variants, options and a convention."""
    rng, outcomes = random.Random(0), defaultdict(list)
    for sitting in sittings:
        for problem in problems.generate(kind, 0, *sitting):
            for measure, outcome in _sit(problem, rng):
                outcomes[measure].append(outcome)
        yield {measure: fmean(found) for measure, found in outcomes.items()}


def rates(kind, *sittings):
    """Over all the sittings."""
    return list(running_rates(kind, *sittings))[-1]


def of_slips(found):
    return {
        "honest": found["honest: all correct"],
        "slip costs once": found["slip: costs once"],
        "slip named": found["slip: given a name"],
        **{measure: rate for measure, rate in found.items() if "in a delta" in measure or "miscopy" in measure},
        "zeros": found["sheet of 0"],
        "no work": max(rate for measure, rate in found.items() if measure.startswith(("sheet of", "invented"))),
    }


def of_mistakes(found):
    """The rates of the worst mistake."""
    return {
        f"{when}: {outcome}": worst(rate for measure, rate in found.items() if measure.endswith(f"{when}: {outcome}"))
        for when in ("throughout", "once")
        for outcome, worst in (("costs", min), ("named", min), ("misnamed", max))
    }
