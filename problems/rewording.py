"""Carrying a mended typo, or a new translation, into variants that have already been drawn."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, get_args

from pydantic import BaseModel

from problems.errors import BadProblemError, located
from problems.problem import AnyProblem
from problems.text import LANGUAGES, Text, Worded, Wording

Path = tuple[str | int, ...]
Visit = Callable[[Path, Wording, Worded], Wording]

_LIKENESS_OF_A_TYPO = 60
"""In percent."""


def _worded(annotations: Iterable[Any]) -> Worded | None:
    """The last one, which is the one that counts."""
    found = None
    for each in annotations:
        found = each if isinstance(each, Worded) else _worded(get_args(each)) or found
    return found


def is_worded(*annotations: Any) -> bool:
    """Whether a field with this type and metadata holds a `Wording`, or several."""
    return _worded(annotations) is not None


def _rebuilt(value: Any, visit: Visit, path: Path = (), worded: Worded | None = None) -> Any:
    """A copy of a model, in which `visit` has replaced every `Wording`."""
    if isinstance(value, BaseModel):
        fields = {
            name: _rebuilt(getattr(value, name), visit, (*path, name), _worded([info.annotation, *info.metadata]))
            for name, info in type(value).model_fields.items()
        }
        return value.model_copy(update={name: each for name, each in fields.items() if each != getattr(value, name)})
    if isinstance(value, list | tuple) and not isinstance(value, Text):
        items = [_rebuilt(each, visit, (*path, index), worded) for index, each in enumerate(value)]
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, dict) and not (worded and value and value.keys() <= set(LANGUAGES)):
        return {name: _rebuilt(each, visit, (*path, name), worded) for name, each in value.items()}
    if worded and isinstance(value, str | dict):
        return visit(path, value, worded)
    return value


def _wordings(model: BaseModel) -> dict[Path, tuple[Wording, Worded]]:
    found = {}

    def note(path: Path, wording: Wording, worded: Worded) -> Wording:
        found[path] = wording, worded
        return wording

    _rebuilt(model, note)
    return found


@dataclass(frozen=True)
class Rewording:
    before: Mapping[Path, Wording]
    after: Mapping[Path, Wording]

    def __call__(self, problem: AnyProblem) -> AnyProblem | None:
        """None for a variant that was drawn from other words, and so may ask something else."""
        held = _wordings(problem.given)
        if any(held[path][0] != wording for path, wording in self.before.items() if path in held):
            return None
        # A variant may hold a text once more, as a choice does in its student's order.
        elsewhere = {Text.of(old): self.after[path] for path, old in self.before.items() if old != self.after[path]}

        def mend(path: Path, wording: Wording, _: Worded) -> Wording:
            return self.after.get(path, wording and elsewhere.get(Text.of(wording), wording))

        given = _rebuilt(problem.given, mend).model_dump(mode="json", exclude_unset=True)
        try:
            with located():
                mended = type(problem)(problem.given_model.model_validate(given))
        except BadProblemError:
            return None
        return mended if mended.parts.keys() == problem.parts.keys() else None


def _same_answer(old: Text, new: Text, others: Iterable[Text]) -> bool:
    from rapidfuzz import fuzz  # It would hold 3 MB in every process.

    alike = max(fuzz.ratio(*pair) for pair in zip(old, new, strict=True)) >= _LIKENESS_OF_A_TYPO
    return old == new or (alike and new not in others)


def rewording_between(before: BaseModel, after: BaseModel) -> Rewording | None:
    """Of two versions of a kind's options. None if more than words have changed, or nothing has."""
    old, new = _wordings(before), _wordings(after)
    if old == new or _rebuilt(before, lambda *_: "-").model_dump() != _rebuilt(after, lambda *_: "-").model_dump():
        return None
    answers = {path: Text.of(wording) for path, (wording, worded) in old.items() if worded.is_answer}
    if not all(_same_answer(text, Text.of(new[path][0]), answers.values()) for path, text in answers.items()):
        return None
    return Rewording(*({path: wording for path, (wording, _) in each.items()} for each in (old, new)))
