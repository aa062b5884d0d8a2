"""Moodle XML: a category for each pool, and an embedded-answers (cloze) question for each variant."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from io import BytesIO
from math import lcm
from xml.etree.ElementTree import Element

from markupsafe import Markup

from problems import Text
from service.integrations.exports.blanks import ChoiceBlank, ExportedPart, NumberBlank, decimal
from service.integrations.exports.markup import XML_DECLARATION, add, portable, write_element
from service.integrations.exports.pools import ExportedVariant, FormatWriter, Pool
from service.platform.errors import InvalidError
from service.platform.i18n import _
from service.sets.images import IMAGE_ADDRESS, media_type

MOST_MEGABYTES = 100
_LONGEST_NAME = 200
_IMAGE = re.compile(r'<img src="[^"]*" alt="([^"]*)">')
"""A category can hold no file, so there an image gives way to its description."""
_BLANK = re.compile(r"\{\d+:[^}]*")
_LOOKS_LIKE_A_BLANK = re.compile(r"\{(?=[0-9]*:|#)")
_UNCLOSED_BRACE = re.compile(r"\{(?=[^}<]*+(?:<|$))")
_LONE_SPACE = re.compile(r"(?<=>) +(?=[<&\x80-\U0010ffff])")
_LOOKS_LIKE_AN_ESCAPE = re.compile(r"\\(?=[}#])")
_ENDS_AN_ANSWER = str.maketrans({"&": "&amp;", **{sign: f"&#{ord(sign)};" for sign in "}#~\\"}})
_POOL = Text(
    "Add one random question from here, marked out of {points:g}.", "请从本类别随机抽取一题，满分设为 {points:g} 分。"
)
_DECIMALS = Text("Type plain numbers, not fractions or expressions.", "请直接填写数值，不要写分数或算式。")


def _intact(html: str) -> str:
    """The importer drops a space between two XML entities, and the maths filter escapes tags up to the next brace."""
    return _LONE_SPACE.sub("&#32;", _UNCLOSED_BRACE.sub("&#123;", str(html)))


def _outside(html: str) -> str:
    """HTML in which Moodle finds no blank."""
    return _LOOKS_LIKE_A_BLANK.sub("&#123;", _intact(html))


@lru_cache(maxsize=1024)
def _inside(html: str) -> str:
    """HTML within a blank. Moodle decodes entities once, and then drops the backslash from \\} and \\#."""
    return _LOOKS_LIKE_AN_ESCAPE.sub("&#92;", _intact(html)).translate(_ENDS_AN_ANSWER)


def _answer(credit: float, text: str, feedback: str = "") -> str:
    worth = "=" if credit > 0 else f"%{credit * 100:z.7g}%"
    return worth + text + (f"#{_inside(feedback)}" if feedback else "")


def _blank(blank: NumberBlank | ChoiceBlank, weight: int) -> str:
    if isinstance(blank, ChoiceBlank):
        shape = "MULTIRESPONSE" if blank.multiple else "MULTICHOICE_V"
        answers = [_answer(each.credit, _inside(each.label), each.feedback) for each in blank.options]
    else:
        # The first answer that matches counts.
        shape, answers = "NUMERICAL", [_answer(0, "0:0")] if blank.refuses_zero else []
        answers.append(_answer(1, f"{decimal(blank.value)}:{decimal(blank.tolerance)}"))
        answers += (_answer(0, f"{decimal(s.value)}:{decimal(s.tolerance)}", s.feedback) for s in blank.slips)
    return f"{{{weight}:{shape}:{'~'.join(answers)}}}"


def _weights(parts: Sequence[ExportedPart]) -> list[int]:
    """For a blank of each part: Moodle takes only whole numbers."""
    shares = [Fraction(each.part.weight).limit_denominator(100) / len(each.blanks) for each in parts]
    unit = lcm(*(share.denominator for share in shares))
    return [int(share * unit) for share in shares]


def _part(asked: ExportedPart, weight: int) -> str:
    label, hint = _outside(asked.label), _outside(asked.hint)
    blanks = [_blank(each, weight) for each in asked.blanks]
    if asked.part.choices:
        return f"<p>{label}\u2003<em>{hint}</em></p><div>{blanks[0]}</div><br>"
    if len(blanks) == 1:
        return f"<p>{label}\u2003{blanks[0]} {hint}</p>"
    rows = (blanks[start : start + asked.columns] for start in range(0, len(blanks), asked.columns))
    grid = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    return f'<div>{label} {hint}</div><table cellpadding="3"><tbody>{grid}</tbody></table>'


def _name(text: str) -> str:
    """Moodle strips whatever looks like a tag from a name."""
    return text[:_LONGEST_NAME].replace("<", "＜").replace(">", "＞")


def _category(names: Sequence[str], info: str) -> Element:
    category = Element("question", type="category")
    # A slash within a name is doubled; the spaces keep it apart from the slashes between names.
    path = "/".join(f" {_name(name).replace('/', '//')} " for name in names)
    add(category, "category/text", f"$course$/top/{path}")
    add(add(category, "info", format="html"), "text", _intact(info))
    return category


class Moodle(FormatWriter):
    extension = "xml"
    media_type = "application/xml"
    resolution = Decimal("1e-24")
    names_slips = True

    def _text(self, item: ExportedVariant) -> Iterator[str]:
        yield _outside(item.statement)
        if not all(each.part.choices for each in item.parts):
            yield f"<p><em>{_DECIMALS.render(self.choices.language)}</em></p>"
        group = Markup()
        for asked, weight in zip(item.parts, _weights(item.parts), strict=True):
            if asked.group and asked.group != group:
                yield f"<p><strong>{_outside(asked.group)}</strong></p>"
            group = asked.group
            yield _BLANK.sub(self._with_images_inline, _part(asked, weight))

    def _with_images_inline(self, blank: re.Match[str]) -> str:
        """Moodle serves no file from within a blank."""

        def inline(address: re.Match[str]) -> str:
            image = self.images.get(address[1])
            return f"data:{media_type(image)};base64,{image.base64}" if image else address[0]

        return IMAGE_ADDRESS.sub(inline, blank[0])

    def _add_html(self, question: Element, tag: str, html: str) -> None:
        """Each text carries its own copy of its images."""
        field = add(question, tag, format="html")
        add(field, "text", IMAGE_ADDRESS.sub(r"@@PLUGINFILE@@/\1", html))
        for name in sorted(self.images.keys() & IMAGE_ADDRESS.findall(html)):
            add(field, "file", self.images[name].base64, name=name, path="/", encoding="base64")

    def _questions(self, pools: Iterable[Pool]) -> Iterator[Element]:
        language = self.choices.language
        yield _category([self.title], _IMAGE.sub(r"\1", self.instructions))
        for pool in pools:
            yield _category([self.title, pool.name], _POOL.format(points=pool.points).render(language))
            for number, item in enumerate(pool.items, 1):
                question = Element("question", type="cloze")
                solution = _intact(portable(item.problem.solution(language)))
                add(question, "name/text", _name(f"{pool.name} ({number:03})"))
                self._add_html(question, "questiontext", "".join(self._text(item)))
                self._add_html(question, "generalfeedback", solution)
                yield question

    def write(self, pools: Iterable[Pool]) -> bytes:
        """A question at a time, since a file can run to many megabytes."""
        file = BytesIO()
        file.write(XML_DECLARATION + b"<quiz>\n")
        for question in self._questions(pools):
            write_element(question, file)
            if file.tell() > MOST_MEGABYTES * 1_000_000:
                message = _("The file would be larger than %(most)s MB. Ask for fewer variants.", most=MOST_MEGABYTES)
                raise InvalidError(message, "count")
        file.write(b"</quiz>\n")
        return file.getvalue()
