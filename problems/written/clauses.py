"""Terms as clauses, each with its subject and with what it negates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, islice, pairwise, takewhile
from typing import Literal

from problems.written.lexicon import BREAKS, JOINTS, NEGATIONS, LexiconTerm, lexicon
from problems.written.subjects import ORDINALS, Subjects, as_object, name_of, resolve_names
from problems.written.words import GAP

Form = Literal["prose", "bare", "list"]
"""`list` is plainly keywords; `bare` is a long run with no grammar, which may be keywords or terse notes."""

_EMPTY = BREAKS | JOINTS | {"glue"}
_STOP = frozenset({"stop"})
_FRAME = frozenset({"respectively", "gate", "three", "owner"})
_DENIED = frozenset({"claim", "two", "three"})
"""How a denial refers to what it denies: "both statements"."""
_LONGEST_KEYWORD = 3
_SHORTEST_LIST = 5
_SHORTEST_BARE_RUN = 6


@dataclass(slots=True)
class Clause:
    terms: list[LexiconTerm]
    sentence: int
    form: Form = "prose"
    names: list[str] = field(default_factory=list)
    """The subjects that it names itself."""
    subjects: list[str] = field(default_factory=list)
    """Those names, or else the subject that it takes from its neighbours."""

    @property
    def span(self) -> tuple[int, int]:
        """Its place in the text as typed, less any "and" that leads into it."""
        first = next((term for term in self.terms if term.concepts.isdisjoint(JOINTS)), self.terms[0])
        return first.start, self.terms[-1].end

    def has(self, concept: str) -> bool:
        return any(concept in term.concepts for term in self.terms)

    def content(self) -> list[LexiconTerm]:
        """What it says, apart from names and filling."""
        return [term for term in self.terms if is_content(term) and term.concepts.isdisjoint(self.names)]


def is_content(term: LexiconTerm) -> bool:
    return term.concepts.isdisjoint(_EMPTY) and bool(term.concepts or term.words[0].isalpha())


def wording(terms: Sequence[LexiconTerm]) -> tuple[str, ...]:
    """The words and signs, without punctuation."""
    return tuple(word for term in terms if not is_punctuation(term) for word in term.words)


def is_punctuation(term: LexiconTerm) -> bool:
    return not term.words[0].isalnum() and not term.concepts.isdisjoint(BREAKS | {"joint"})


def sentences(terms: Sequence[LexiconTerm], prompt: Sequence[LexiconTerm] = ()) -> list[list[LexiconTerm]]:
    """The sentences, but for any that only repeat one of the prompt's."""
    pasted = set(map(wording, _runs(prompt, _STOP)))
    return [sentence for sentence in _runs(terms, _STOP) if wording(sentence) not in pasted]


def clauses(sentences: Sequence[Sequence[LexiconTerm]], subjects: Subjects) -> list[Clause]:
    # Keywords may come one to a line, but "cost: lower" is a note.
    lines = (s for s in sentences if _form(s, subjects) != "list" and not any("colon" in t.concepts for t in s))
    items = [item for sentence in lines for item in _items(sentence)]
    all_keywords = _are_keywords(items, subjects) and max(map(len, items)) <= _LONGEST_KEYWORD
    found = []
    for number, sentence in enumerate(resolve_names(sentences, subjects)):
        form = "list" if all_keywords else _form(sentence, subjects)
        for run in _cut(sentence, subjects):
            for part in _by_subject(_negate(run, subjects), subjects):
                names = list(dict.fromkeys(filter(None, (name_of(term, subjects) for term in part))))
                found.append(Clause(part, number, form, names, names))
    _retract(found)
    _bind(found)
    _complete(found)
    return _in_order(found)


def _runs(terms: Sequence[LexiconTerm], separators: frozenset[str]) -> Iterator[list[LexiconTerm]]:
    run: list[LexiconTerm] = []
    for term in terms:
        if term.concepts.isdisjoint(separators):
            run.append(term)
        elif run:
            yield run
            run = []
    if run:
        yield run


def _items(sentence: Sequence[LexiconTerm]) -> list[list[LexiconTerm]]:
    runs = _runs(sentence, frozenset({"comma", "joint", "colon"}))
    return [run for run in runs if any(term.words[0].isalpha() for term in run)]


def _are_keywords(items: Sequence[Sequence[LexiconTerm]], subjects: Subjects) -> bool:
    """Many items, most of one term, nearly none with any grammar, and not just the subjects' names."""
    single = sum(len(item) == 1 for item in items)
    others = sum(not name_of(item[0], subjects) for item in items)
    return _are_fragments(items) and others > len(items) / 2 and single >= 0.65 * len(items)


def _are_fragments(items: Sequence[Sequence[LexiconTerm]]) -> bool:
    bare = sum(len(item) <= 2 and all(map(is_content, item)) for item in items)
    return len(items) >= _SHORTEST_LIST and bare >= 0.8 * len(items)


def _is_grammar(term: LexiconTerm) -> bool:
    if not is_content(term) or not term.words[0].isalnum() or not term.concepts.isdisjoint(NEGATIONS):
        return True
    return any(word.isascii() and lexicon().expresses(word, "glue") for word in term.words)


def _form(sentence: Sequence[LexiconTerm], subjects: Subjects) -> Form:
    items = _items(sentence)
    announced = len(items) > 2 and any("keywords" in term.concepts for term in sentence)
    if _are_keywords(items, subjects) or (announced and sum(len(item) <= 2 for item in items) >= len(items) / 2):
        return "list"
    terms = [term for item in items for term in item]
    grammarless = not any(map(_is_grammar, terms))
    spaced = sum(one.end < other.start for one, other in pairwise(terms))
    run = len(terms) >= _SHORTEST_BARE_RUN and spaced >= 0.7 * len(terms)
    separators = {term.words for term in sentence if term.concepts & {"comma", "joint"}}
    return "bare" if grammarless and (run or (len(separators) == 1 and _are_fragments(items))) else "prose"


def _cut(sentence: Sequence[LexiconTerm], subjects: Subjects) -> Iterator[list[LexiconTerm]]:
    """Cut at each pause, but not inside a list of names, nor between a name and its description."""
    run: list[LexiconTerm] = []
    for at, term in enumerate(sentence):
        if "and" in term.concepts and _joins_claims(run, sentence[at + 1 :]):
            yield run
            run = []
        elif term.concepts.isdisjoint(BREAKS) and not (term.words == (GAP,) and _is_whole_claim(run)):
            run.append(term)
        elif run and not _holds_together(run, term, sentence[at + 1 :], subjects):
            yield run
            run = []
    if run:
        yield run


def _joins_claims(run: Sequence[LexiconTerm], rest: Sequence[LexiconTerm]) -> bool:
    before = list(filter(is_content, run))
    after = list(islice(filter(is_content, takewhile(lambda term: term.concepts.isdisjoint(BREAKS), rest)), 2))
    if len(before) < 2 or len(after) < 2:
        return False
    last, following = before[-1].concepts, after[0].concepts
    return bool((following - last) & lexicon().predicates or last & lexicon().outcomes)


def _is_whole_claim(run: Sequence[LexiconTerm]) -> bool:
    """Chinese puts the verb last in 两个门合并, so a space after it ends the clause."""
    return sum(map(is_content, run)) > 1 and not run[-1].concepts.isdisjoint(lexicon().predicates)


def _holds_together(
    run: Sequence[LexiconTerm], pause: LexiconTerm, rest: Sequence[LexiconTerm], subjects: Subjects
) -> bool:
    if not name_of(run[-1], subjects) or "owner" in run[-1].concepts:
        return False
    named = [name for term in run if (name := name_of(term, subjects))]
    following = next((name_of(term, subjects) for term in rest if is_content(term)), None)
    if "comma" in pause.concepts:
        return following is not None and following not in named
    lead = [term for term in run[-3:-1] if term.words != (GAP,)][-1:]
    follows_prose = any(is_content(term) and not name_of(term, subjects) for term in lead)
    return "colon" in pause.concepts and following is None and (len(named) == 1 or follows_prose)


def _negate(terms: Sequence[LexiconTerm], subjects: Subjects) -> list[LexiconTerm]:
    """A negation reaches to the next "and", "when" or subject; two cancel; a denial turns the whole clause."""
    marked: list[LexiconTerm] = []
    said = [term for term in terms if is_content(term)]
    # "Vanishing gradients are not" leaves its negation nothing to reach.
    trailing = len(said) > 1 and said[-1].concepts == {"not"} and not name_of(said[-2], subjects)
    denied = trailing or any("denial" in term.concepts for term in terms)
    negated = spent = False
    for at, term in enumerate(terms):
        named = name_of(term, subjects) and "owner" not in term.concepts
        if spent and (named or "fresh-start" in term.concepts):
            negated = False
        if "not-before" in term.concepts and marked:
            marked[-1] = marked[-1]._replace(negated=denied or not negated)
        marked.append(term._replace(negated=negated or denied))
        # 长不长 asks "long or not".
        whether = 0 < at < len(terms) - 1 and terms[at - 1].words[-1] == terms[at + 1].words[0]
        if whether or term.concepts.isdisjoint(NEGATIONS):
            spent = spent or (is_content(term) and not named and not _compares(term))
        else:
            negated, spent = not negated, False
    return marked


def _compares(term: LexiconTerm) -> bool:
    return any(concept.startswith("than") for concept in term.concepts) and "worse" not in term.concepts


def _by_subject(run: list[LexiconTerm], subjects: Subjects) -> Iterator[list[LexiconTerm]]:
    """Part "A does this and B does that", however it is punctuated."""
    places = [at for at, term in enumerate(run) if name_of(term, subjects)]
    says = [is_content(term) and "gate" not in term.concepts and at not in places for at, term in enumerate(run)]
    start = 0
    for one, other in pairwise([-1, *places]):
        joints = [at for at in range(one + 1, other) if not run[at].concepts.isdisjoint(JOINTS)]
        joined = joints and not any(says[joints[-1] : other])
        if not any(says[one + 1 : other]):
            # "A, B and C, which does that"
            described = other == places[-1] and any("relative" in t.concepts for t in run[other + 1 : other + 2])
            cut = other if described and one >= 0 else start
        elif joined and (one >= 0 or any(says[other:])):
            cut = joints[-1]
        elif one < 0:
            cut = start
        elif "owner" in run[other].concepts:
            run[other] = as_object(run[other], subjects)
            cut = start
        else:
            names_follow = sum(says[: places[0]]) > 1 and not any(says[places[-1] :])
            cut = one + 1 if names_follow or joints[:1] == [one + 1] else other
        if cut > start:
            yield run[start:cut]
            start = cut
    yield run[start:]


def _retract(found: Sequence[Clause]) -> None:
    """A denial that stands alone ("which is false", "but it is not") negates the clause before it.

    It reaches back to any "people say", and over the whole sentence when it is plural ("neither is true").
    """
    closing = {clause.sentence: clause for clause in found}
    for at, clause in enumerate(found[1:], 1):
        content = [term for term in clause.content() if term.concepts.isdisjoint(_DENIED)]
        denials = {"denial", "not"} if closing[clause.sentence] is clause else {"denial"}
        if not content or clause.names or not all(term.concepts & denials for term in content):
            continue
        sentence = [before for before in found[:at] if before.sentence == found[at - 1].sentence]
        reported = list(dropwhile(lambda before: not before.has("hearsay"), sentence))
        for before in reported or (sentence if clause.has("every") else sentence[-1:]):
            before.terms = [term._replace(negated=True) for term in before.terms]


def _bind(found: Sequence[Clause]) -> None:
    """Give a subject to each clause that names none."""
    named = [clause for clause in found if clause.names]
    if len(named) > 1 and found[-1].names and not found[0].names and not any(c.content() for c in named):
        # "How much stays? The forget gate."
        for clause, before in pairwise(reversed(found)):
            before.subjects = before.names or (clause.subjects if len(clause.subjects) == 1 else [])
        return
    for before, clause in pairwise(found):
        opening = frozenset().union(*(term.concepts for term in clause.terms[:3]))
        carries = clause.sentence == before.sentence or "pronoun" in clause.terms[0].concepts or not before.content()
        moves_on = not opening.isdisjoint({*ORDINALS, "another"}) or any(
            clause.has(f"than-{s}") for s in before.subjects
        )
        if carries and not moves_on and not clause.names and len(before.subjects) == 1:
            clause.subjects = before.subjects


def _complete(found: Sequence[Clause]) -> None:
    """In "an LSTM keeps it, but an RNN cannot", the second network takes the first one's claim, turned round."""
    for before, clause in pairwise(found):
        said, negative = before.content(), bool(clause.content())
        elliptic = clause.has("owner") and all(term.concepts & NEGATIONS for term in clause.content())
        contrasts = before.subjects and before.subjects != clause.subjects and negative != before.has("not")
        if elliptic and contrasts:
            place = clause.terms[0]
            claim = (term for term in said if term.concepts.isdisjoint(NEGATIONS))
            clause.terms[:0] = [term._replace(start=place.start, end=place.end, negated=negative) for term in claim]


def _in_order(found: list[Clause]) -> list[Clause]:
    """With "respectively", the descriptions beside a list of names go to those names in order."""
    at = next((at for at, clause in enumerate(found) if len(clause.names) > 1), None)
    if at is None:
        return found
    listing = found[at]
    start = max((place + 1 for place in range(at) if found[place].names), default=0)
    end = next((place for place in range(at + 1, len(found)) if found[place].names), len(found))
    if not any(clause.has("respectively") for clause in found[start:end]):
        return found
    pieces = [
        Clause([term for term in run if term.concepts.isdisjoint(listing.names)], clause.sentence, clause.form)
        for clause in found[start:end]
        for run in _runs(clause.terms, JOINTS)
    ]
    sizes = [sum(term.concepts.isdisjoint(_FRAME) for term in piece.content()) for piece in pieces]
    least = 2 if sum(size > 1 for size in sizes) >= len(listing.names) else 1
    described = [piece for piece, size in zip(pieces, sizes, strict=True) if size >= least]
    if len(described) < len(listing.names):
        return found
    for piece, name in zip(reversed(described), reversed(listing.names), strict=False):
        piece.subjects = [name]
    listing.terms = [term for term in listing.terms if not term.concepts.isdisjoint(listing.names)]
    return [*found[:start], listing, *described, *found[end:]]
