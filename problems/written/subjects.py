"""Which terms name a subject: full names, bare names ("forget" for the forget gate), and "the former"."""

from collections.abc import Iterator, Mapping, Sequence

from problems.written.lexicon import BREAKS, JOINTS, LexiconTerm, lexicon
from problems.written.words import is_han

Subjects = Mapping[str, str]
"""Each concept that can be a subject, with the concept of its bare name or ""."""

ORDINALS = {"first": 0, "second": 1, "last": -1}
_LISTING = JOINTS | {"comma", "gate"}


def name_of(term: LexiconTerm, subjects: Subjects) -> str | None:
    return next((subject for subject in subjects if subject in term.concepts), None)


def as_object(term: LexiconTerm, subjects: Subjects) -> LexiconTerm:
    """A name that is compared with or acted on, and so is no subject."""
    return term._replace(concepts=frozenset({f"than-{name_of(term, subjects)}"}))


def resolve_names(sentences: Sequence[Sequence[LexiconTerm]], subjects: Subjects) -> Iterator[list[LexiconTerm]]:
    described = {
        name_of(term, subjects)
        for sentence in sentences
        for at, term in enumerate(sentence)
        if name_of(term, subjects)
        and not _heads_list(sentence[at + 1 :], subjects)
        and not _heads_list(sentence[:at][::-1], subjects)
    }
    listing: list[str] = []
    for sentence in sentences:
        resolved: list[LexiconTerm] = []
        for at, term in enumerate(sentence):
            bare = _bare(term, subjects)
            ordinal = next((index for word, index in ORDINALS.items() if word in term.concepts), None)
            opens = (bare is not None or ordinal is not None) and _opens(resolved, term, subjects)
            if name_of(term, subjects):
                compared = "owner" in term.concepts and any("than" in t.concepts for t in _lead_in(resolved))
                term = as_object(term, subjects) if compared else term
            elif bare and opens + (bare not in described) + _is_heading(sentence[at + 1 :], subjects) >= 2:
                # Two signs of three, as "output" is also a plain noun and a verb.
                term = term._replace(concepts=frozenset({bare, "bare"}))
            elif ordinal is not None and opens and listing:
                term = term._replace(concepts=frozenset({listing[ordinal], "ordinal"}))
            resolved.append(term)
            if len(names := _last_names(resolved, subjects)) > 1:
                listing = names
        yield resolved


def _bare(term: LexiconTerm, subjects: Subjects) -> str | None:
    return next((name for name, word in subjects.items() if word in term.concepts), None)


def _is_filling(term: LexiconTerm) -> bool:
    return "glue" in term.concepts and term.concepts.isdisjoint(BREAKS | JOINTS)


def _lead_in(terms: Sequence[LexiconTerm]) -> Iterator[LexiconTerm]:
    """The last term that is more than filling, and the filling after it."""
    for term in reversed(terms):
        yield term
        if not _is_filling(term):
            return


def _opens(terms: Sequence[LexiconTerm], term: LexiconTerm, subjects: Subjects) -> bool:
    """Whether `term`, coming after `terms`, opens a clause or an item."""
    before = next((earlier for earlier in reversed(terms) if not _is_filling(earlier)), None)
    if before is None or not before.words[-1].isalpha():
        return True
    spaced = is_han(terms[-1].words[-1]) and terms[-1].end < term.start
    return spaced or not before.concepts.isdisjoint({*BREAKS, *JOINTS, *subjects})


def _is_heading(rest: Sequence[LexiconTerm], subjects: Subjects) -> bool:
    """Whether a description or another name comes next."""
    return any(term.concepts & lexicon().descriptions for term in rest[:1]) or _heads_list(rest, subjects)


def _heads_list(rest: Sequence[LexiconTerm], subjects: Subjects) -> bool:
    """Whether another name comes next, after a comma or an "and"."""
    if not rest or rest[0].concepts.isdisjoint(_LISTING):
        return False
    following = next((term for term in rest if term.concepts.isdisjoint(_LISTING | {"glue"})), None)
    return following is not None and bool(name_of(following, subjects) or _bare(following, subjects))


def _last_names(terms: Sequence[LexiconTerm], subjects: Subjects) -> list[str]:
    """The list of names with which `terms` end."""
    names: list[str] = []
    for term in reversed(terms):
        name = name_of(term, subjects)
        if name and name not in names and "ordinal" not in term.concepts:
            names.insert(0, name)
        elif not names or term.concepts.isdisjoint(_LISTING | {"glue"}):
            break
    return names
