"""QTI 1.2 in the dialect that Canvas writes and reads."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from hashlib import sha256
from io import BytesIO
from itertools import count
from xml.etree.ElementTree import Element
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from service.integrations.exports.blanks import ChoiceBlank, NumberBlank, decimal
from service.integrations.exports.markup import XML_DECLARATION, add, write_element
from service.sets.images import IMAGE_ADDRESS, content_of
from service.sets.models import Image

RESOLUTION = Decimal("0.0001")
"""A classic quiz rounds what a student types to four decimals."""

_RESPONSE = "response1"
_SETTINGS_TYPE = "associatedcontent/imscc_xmlv1p1/learning-application-resource"


@dataclass(frozen=True, slots=True)
class QtiItem:
    title: str
    html: str
    blank: NumberBlank | ChoiceBlank | None = None
    """None for text that asks nothing."""
    points: float = 0


@dataclass(frozen=True, slots=True)
class QuestionGroup:
    """Each student gets one of its questions."""

    title: str
    points: float
    questions: Sequence[QtiItem]


@dataclass(frozen=True, slots=True)
class Quiz:
    title: str
    description: str
    entries: Sequence[QtiItem | QuestionGroup]


def _points(points: float) -> str:
    return f"{points:.6f}".rstrip("0").rstrip(".")


def _in_package(html: str) -> str:
    """Canvas finds an image by its path in the zip file."""
    return IMAGE_ADDRESS.sub(r"images/\1", str(html))


def _material(parent: Element, html: str) -> None:
    add(parent, "material/mattext", _in_package(html), texttype="text/html")


def _right_if(rules: Element) -> Element:
    rule = add(rules, "respcondition", **{"continue": "No"})
    condition = add(rule, "conditionvar")
    add(rule, "setvar", 100, action="Set", varname="SCORE")
    return condition


def _between(parent: Element, low: Decimal, high: Decimal) -> None:
    add(parent, "vargte", decimal(low), respident=_RESPONSE)
    add(parent, "varlte", decimal(high), respident=_RESPONSE)


def _number(presentation: Element, rules: Element, number: NumberBlank) -> None:
    response = add(presentation, "response_str", ident=_RESPONSE, rcardinality="Single")
    add(add(response, "render_fib", fibtype="Decimal"), "response_label", ident="answer1")
    low, high = number.value - number.tolerance, number.value + number.tolerance
    if number.refuses_zero:
        for start, end in ((low, -RESOLUTION), (RESOLUTION, high)):
            if start <= end:
                _between(_right_if(rules), start, end)
    else:
        either = add(_right_if(rules), "or")
        add(either, "varequal", decimal(number.value), respident=_RESPONSE)
        _between(add(either, "and"), low, high)


def _pick(item: Element, presentation: Element, rules: Element, pick: ChoiceBlank) -> None:
    cardinality = "Multiple" if pick.multiple else "Single"
    shown = add(add(presentation, "response_lid", ident=_RESPONSE, rcardinality=cardinality), "render_choice")
    # Canvas keeps an option's id only if it is a number.
    options = dict(zip(map(str, count(1001)), pick.options, strict=False))
    for ident, option in options.items():
        _material(add(shown, "response_label", ident=ident), option.label)
        if option.feedback:
            rule = add(rules, "respcondition", **{"continue": "Yes"})
            add(rule, "conditionvar/varequal", ident, respident=_RESPONSE)
            add(rule, "displayfeedback", feedbacktype="Response", linkrefid=f"{ident}_fb")
            _material(add(add(item, "itemfeedback", ident=f"{ident}_fb"), "flow_mat"), option.feedback)
    every = add(_right_if(rules), "and") if pick.multiple else None
    for ident, option in options.items():
        if every is not None:
            add(every, "varequal" if option.credit > 0 else "not/varequal", ident, respident=_RESPONSE)
        elif option.credit > 0:
            add(_right_if(rules), "varequal", ident, respident=_RESPONSE)


def _question_type(blank: NumberBlank | ChoiceBlank | None) -> str:
    if isinstance(blank, ChoiceBlank):
        return "multiple_answers_question" if blank.multiple else "multiple_choice_question"
    return "numerical_question" if blank else "text_only_question"


def _item(parent: Element, question: QtiItem, points: float, ident: str) -> None:
    item = add(parent, "item", ident=ident, title=question.title)
    metadata = add(item, "itemmetadata/qtimetadata")
    for label, entry in (("question_type", _question_type(question.blank)), ("points_possible", _points(points))):
        field = add(metadata, "qtimetadatafield")
        add(field, "fieldlabel", label)
        add(field, "fieldentry", entry)
    presentation = add(item, "presentation")
    _material(presentation, f"<div>{question.html}</div>")
    if question.blank is None:
        return
    rules = add(item, "resprocessing")
    add(rules, "outcomes/decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    if isinstance(question.blank, ChoiceBlank):
        _pick(item, presentation, rules, question.blank)
    else:
        _number(presentation, rules, question.blank)


def _assessment(quiz: Quiz, ident: str) -> Element:
    root = Element("questestinterop", xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2")
    section = add(add(root, "assessment", ident=ident, title=quiz.title), "section", ident="root_section")
    idents: Iterator[str] = (f"{ident}_{number}" for number in count(1))
    for entry in quiz.entries:
        if isinstance(entry, QtiItem):
            _item(section, entry, entry.points, next(idents))
            continue
        group = add(section, "section", ident=next(idents), title=entry.title)
        selection = add(group, "selection_ordering/selection")
        add(selection, "selection_number", 1)
        add(selection, "selection_extension/points_per_item", _points(entry.points))
        for question in entry.questions:
            _item(group, question, entry.points, next(idents))
    return root


def _settings(quiz: Quiz, ident: str) -> Element:
    root = Element("quiz", identifier=ident, xmlns="http://canvas.instructure.com/xsd/cccv1p0")
    add(root, "title", quiz.title)
    add(root, "description", _in_package(quiz.description))
    add(root, "quiz_type", "assignment")
    add(root, "points_possible", _points(sum(entry.points for entry in quiz.entries)))
    add(root, "shuffle_answers", "false")
    add(root, "show_correct_answers", "false")
    add(root, "available", "false")
    return root


def _ident(quiz: Quiz) -> str:
    """Canvas overwrites a quiz whose id it has imported before, so the id follows the content."""
    digest = sha256(repr((quiz.title, quiz.description)).encode())
    for entry in quiz.entries:
        for question in entry.questions if isinstance(entry, QuestionGroup) else [entry]:
            digest.update(f"{entry.title} {entry.points} {question.html} {question.blank}".encode())
    return f"g{digest.hexdigest()[:32]}"


def _store(archive: ZipFile, name: str, root: Element) -> None:
    # With no date, so that the same choices give the same bytes.
    entry = ZipInfo(name)
    entry.compress_type = ZIP_DEFLATED
    with archive.open(entry, "w") as file:
        file.write(XML_DECLARATION)
        write_element(root, file)


def package(quizzes: Sequence[Quiz], images: Mapping[str, Image]) -> bytes:
    manifest = Element("manifest", identifier="gatework", xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1")
    metadata = add(manifest, "metadata")
    add(metadata, "schema", "IMS Content")
    add(metadata, "schemaversion", "1.1.3")
    add(manifest, "organizations")
    resources = add(manifest, "resources")
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        for quiz in quizzes:
            ident = _ident(quiz)
            questions, settings = f"{ident}/{ident}.xml", f"{ident}/assessment_meta.xml"
            resource = add(resources, "resource", identifier=ident, type="imsqti_xmlv1p2")
            add(resource, "file", href=questions)
            add(resource, "dependency", identifierref=f"{ident}_meta")
            meta = add(resources, "resource", identifier=f"{ident}_meta", type=_SETTINGS_TYPE, href=settings)
            add(meta, "file", href=settings)
            _store(archive, questions, _assessment(quiz, ident))
            _store(archive, settings, _settings(quiz, ident))
        for name, image in sorted(images.items()):
            path = f"images/{name}"
            add(add(resources, "resource", identifier=f"g{name[:32]}", type="webcontent", href=path), "file", href=path)
            archive.writestr(ZipInfo(path), content_of(image))
        _store(archive, "imsmanifest.xml", manifest)
    return file.getvalue()
