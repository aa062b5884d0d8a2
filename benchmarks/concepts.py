"""The judge's accuracy on labelled answers, and its time: `python -m benchmarks.concepts [FILE...]`."""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from benchmarks.timing import ms, report, side_by_side
from problems import Verdict, load
from problems.written import examples
from problems.written.examples import TRICKY, LabelledAnswer
from problems.written.prose import LONGEST_ANSWER
from problems.written.rubrics import QUESTIONS, rubric

HELD_OUT = Path(__file__).parents[1] / "tests/problems/written/held-out.jsonl"
COLUMNS = ("Answers", "Count", "Best guess right", "Decided", "Decided right", "Tricky: credited", "Tricky: guessed")

Judged = tuple[LabelledAnswer, Mapping[str, Verdict]]


def verdicts(question: str, typed: str) -> Mapping[str, Verdict]:
    problem = load({"kind": "concept", "given": {"question": question}})
    return problem.grade({"answer": typed}).parts["answer"].points or {}


def share(flags: Sequence[bool]) -> str:
    return f"{sum(flags) / len(flags):.1%}" if flags else "-"


def figures(judged: Sequence[Judged]) -> list[object]:
    """The tricky columns count negated, swapped, stuffed and off-topic answers with a point that they did not earn."""
    points = [(v.earned == (name in each.points), v.sure) for each, found in judged for name, v in found.items()]
    unearned = [
        [verdict for name, verdict in found.items() if verdict.earned and name not in each.points]
        for each, found in judged
        if each.kind in TRICKY
    ]
    return [
        len(judged),
        share([right for right, _ in points]),
        share([sure for _, sure in points]),
        share([right for right, sure in points if sure]),
        share([any(verdict.sure for verdict in found) for found in unearned]),
        share([bool(found) for found in unearned]),
    ]


def accuracy(labelled: Sequence[LabelledAnswer]) -> list[list[object]]:
    judged = [(each, verdicts(each.question, each.text)) for each in labelled]
    rows: list[list[object]] = [["all", *figures(judged)]]
    for field in ("lang", "question", "kind"):
        values = sorted({getattr(each, field) for each in labelled})
        rows += [[value, *figures([pair for pair in judged if getattr(pair[0], field) == value])] for value in values]
    return rows


def timings(labelled: Sequence[LabelledAnswer]) -> list[list[object]]:
    asked = rubric(QUESTIONS[0])
    points = [{"id": point.id, "label": point.label.en, "accepted": list(point.label)} for point in asked.points]
    given = {"prompt": asked.prompt.en, "model_answer": asked.model_answer.en, "points": points}
    own = {"kind": "own-concept", "given": given}
    every = " ".join(each.text for each in labelled if each.question == QUESTIONS[0]) * LONGEST_ANSWER
    jobs: dict[str, Callable[[], object]] = {
        "concept, mean answer": lambda: [verdicts(each.question, each.text) for each in labelled],
        "own-concept, mean answer": lambda: [load(own).grade({"answer": each.text}) for each in labelled],
    }
    for length in (LONGEST_ANSWER // 10, LONGEST_ANSWER):
        jobs[f"concept, {length:,} characters"] = partial(verdicts, QUESTIONS[0], every[:length])
        jobs[f"own-concept, {length:,} characters"] = partial(load(own).grade, {"answer": every[:length]})
    times = side_by_side(jobs, rounds=3)
    return [[name, ms(time / len(labelled) if "mean" in name else time)] for name, time in times.items()]


def main() -> None:
    paths = [Path(name) for name in sys.argv[1:]]
    labelled = examples.load(*paths or [HELD_OUT])
    title = "Rubric points" if paths else "Rubric points, on the held-out model-written answers"
    report(title, COLUMNS, accuracy(labelled))
    report("CPU time", ("Job", "Time"), timings(labelled))


if __name__ == "__main__":
    main()
