"""Sentences in both of the product's languages."""

from typing import Literal, NamedTuple

Language = Literal["en", "zh"]
LANGUAGES: tuple[Language, ...] = ("en", "zh")


class Text(NamedTuple):
    en: str
    zh: str

    @classmethod
    def same(cls, words: str) -> "Text":
        """Words that have no translation: a symbol, or what an instructor wrote."""
        return cls(words, words)

    def render(self, language: Language) -> str:
        return self.zh if language == "zh" else self.en

    def format(self, **values: object) -> "Text":
        """Fill `{name}` fields; a `Text` value is put in in the matching language."""

        def fill(language: Language) -> str:
            local = {name: v.render(language) if isinstance(v, Text) else v for name, v in values.items()}
            return self.render(language).format(**local)

        return Text(fill("en"), fill("zh"))


def with_minus(numbers: str) -> str:
    """Numbers as they are printed: with minus signs in place of hyphens."""
    return numbers.replace("-", "−")
