"""Train the judge: `python -m problems.written.training FILE...`. Needs scikit-learn."""

import hashlib
import json
import tomllib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Literal, NamedTuple

import click
import numpy as np
from numpy.typing import NDArray
from scipy import sparse  # type: ignore[import-untyped]
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MultiLabelBinarizer

from problems.written.examples import TRICKY, LabelledAnswer, among_asides, in_unknown_words, load, variations
from problems.written.features import Reading, read
from problems.written.lexicon import LEXICON
from problems.written.rubrics import QUESTIONS, rubric
from problems.written.weights import BIAS, WEIGHTS, JudgeWeights, Scorer

Origin = Literal["written", "unknown words", "variation", "padded"]
_SAMPLE_WEIGHTS: dict[Origin, float] = {"written": 0.5, "unknown words": 0.5, "variation": 0.2, "padded": 0.5}
_TRICKED = 2
"""How many other errors it is worth to give a tricky answer a point that it did not earn."""
_SCALES = {BIAS: 10, "rule": 0.7, "shape": 0.8, "concept": 0.7, "pair": 0.5, "order": 0.6, "word": 0.7, "words": 0.6}
"""A family of features with a smaller scale is regularised harder."""
_FEWEST_SIGHTINGS = 2


class TrainingRow(NamedTuple):
    reading: Reading
    earned: frozenset[str]
    origin: Origin
    tricky: bool

    def weight(self, point: str) -> float:
        return _SAMPLE_WEIGHTS[self.origin] * (_TRICKED if self.tricky and point not in self.earned else 1)


def prepare(examples: Sequence[LabelledAnswer], question: str) -> list[TrainingRow]:
    """The question's labelled answers, and those that are made from them."""
    rng = Random(0)  # noqa: S311 - reproducible on purpose
    written = [example for example in examples if example.question == question]
    elsewhere = [example for example in examples if example.question != question]
    asides = [each for each in written if each.kind == "aside"] + [e for e in examples if e.kind == "background"]
    made: dict[Origin, Sequence[LabelledAnswer]] = {
        "written": written,
        "unknown words": in_unknown_words(written, examples, rng),
        "variation": list(variations(written, elsewhere, rng)),
        "padded": list(among_asides(written, asides, rng)),
    }
    return [
        TrainingRow(read(question, example.text), example.points, origin, example.kind in TRICKY)
        for origin, group in made.items()
        for example in group
    ]


def _table(features: Sequence[set[str]], names: Sequence[str]) -> sparse.csr_array:
    """A row for each set of features, and a column for each name."""
    known = set(names)
    return sparse.csr_array(
        MultiLabelBinarizer(classes=names, sparse_output=True).fit_transform(f & known for f in features)
    )


def _regress(
    table: sparse.csr_array, scales: NDArray[np.float64], targets: Sequence[tuple[TrainingRow, str]]
) -> NDArray[np.float64]:
    """A weight for each column, to predict whether each row earns its point."""
    # The optimum is unique, so a tight tolerance gives the same weights in any version of the solver.
    model = LogisticRegression(solver="newton-cg", tol=1e-6, fit_intercept=False)
    earned = [point in row.earned for row, point in targets]
    model.fit(table @ sparse.diags_array(scales), earned, [row.weight(point) for row, point in targets])
    return np.asarray(model.coef_[0] * scales)


def fit(rows: Sequence[TrainingRow]) -> Scorer:
    seen = Counter(feature for row in rows if row.origin == "written" for feature in row.reading.features)
    seen.update({feature for row in rows for feature in row.reading.features if feature.startswith(("rule", "shape"))})
    names = [BIAS, *sorted(feature for feature, count in seen.items() if count >= _FEWEST_SIGHTINGS)]
    table = _table([{BIAS, *row.reading.features} for row in rows], names)
    scales = np.array([_SCALES[name.split()[0]] for name in names])
    columns = [_regress(table, scales, [(row, point) for row in rows]) for point in rows[0].reading.findings]
    return Scorer(names, np.column_stack(columns))


def fingerprint(examples: Sequence[LabelledAnswer]) -> str:
    """Changes with the answers, their labels, the lexicon or the rules, and with no library's version."""
    answers = [[each.question, each.lang, each.kind, each.text, sorted(each.points)] for each in examples]
    rules = [
        [p.id, p.settles, p.earns, p.denies, p.provided, p.spread]
        for question in QUESTIONS
        for p in rubric(question).points
    ]
    listed = tomllib.loads(LEXICON.read_text("utf-8"))
    return hashlib.sha256(json.dumps([answers, rules, listed]).encode()).hexdigest()


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--out", default=WEIGHTS, type=click.Path(dir_okay=False, path_type=Path), help="The weights file.")
def main(files: Sequence[Path], out: Path) -> None:
    """Fit the judge to the labelled answers in FILES."""
    examples = load(*sorted(files))
    JudgeWeights({question: fit(prepare(examples, question)) for question in QUESTIONS}, fingerprint(examples)).save(
        out
    )
    click.echo(f"Wrote {out}, from {len(examples):,} answers.")


if __name__ == "__main__":
    main()
