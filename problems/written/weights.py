"""The trained weights: a logistic regression for each point of each built-in question."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from problems.written.features import Reading
from problems.written.rubrics import DATA, QUESTIONS

WEIGHTS = DATA / "weights.npz"
BIAS = "bias"
"""A feature that every answer has."""


class Scorer:
    """A row of weights for each feature."""

    def __init__(self, features: Iterable[str], weights: NDArray[np.floating]) -> None:
        self.rows = {feature: row for row, feature in enumerate(features)}
        self.weights = weights.astype(np.float64)

    def score(self, features: Iterable[str]) -> list[float]:
        rows = sorted(self.rows[feature] for feature in (BIAS, *features) if feature in self.rows)
        return list(self.weights[rows].sum(axis=0).tolist())


class JudgeWeights(NamedTuple):
    scorers: Mapping[str, Scorer]
    """For each question, with a column for each point."""
    fingerprint: str
    """Of what the weights were fitted to; see `training.fingerprint`."""

    def log_odds(self, question: str, reading: Reading) -> list[float]:
        """That each point is earned."""
        return self.scorers[question].score(reading.features)

    def save(self, path: Path) -> None:
        arrays: dict[str, NDArray[np.generic]] = {"source": np.array(self.fingerprint)}
        for name, scorer in self.scorers.items():
            arrays[f"{name} features"] = np.frombuffer("\n".join(scorer.rows).encode(), np.uint8)
            arrays[f"{name} weights"] = scorer.weights.astype(np.float16)
        np.savez_compressed(path, allow_pickle=False, **arrays)


@cache
def load_weights(path: Path = WEIGHTS) -> JudgeWeights:
    with np.load(path) as arrays:

        def scorer(name: str) -> Scorer:
            return Scorer(arrays[f"{name} features"].tobytes().decode().split("\n"), arrays[f"{name} weights"])

        return JudgeWeights({name: scorer(name) for name in QUESTIONS}, str(arrays["source"]))
