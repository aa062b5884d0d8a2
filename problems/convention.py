"""The choices on which textbooks differ. A course picks one of each."""

from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict

from problems.text import Text

BookName = Literal["course", "d2l", "ng", "qiu", "goodfellow"]


def from_digit(value: object) -> object:
    """Forms and set files hold text, which pydantic converts for an `int` but not for a `Literal` of them."""
    return int(value) if value in ("0", "1", "2") and isinstance(value, str) else value


class Convention(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    layout: Literal["concatenated", "separate"] = "concatenated"
    """One matrix on [h, x], or W on x and U on h."""
    biases: Annotated[Literal[0, 1, 2], BeforeValidator(from_digit)] = 1
    update: Literal["keeps-old", "writes-new"] = "keeps-old"
    """What a GRU's z multiplies."""
    reset: Literal["before", "after"] = "before"
    """Whether a GRU's r applies before or after U."""
    peepholes: bool = False
    symbols: BookName = "course"
    """Whose letters are printed. They are in `cells/_books.yaml`."""

    books: ClassVar[dict[BookName, Text]] = {
        "course": Text("The course notes (h, C, f, i, o)", "本课程讲义（h、C、f、i、o）"),
        "d2l": Text("Dive into Deep Learning (H, C, F, I, O)", "《动手学深度学习》（H、C、F、I、O）"),
        "ng": Text("Ng, Sequence Models (a, c, Γ)", "吴恩达《序列模型》（a、c、Γ）"),
        "qiu": Text(
            "Qiu, Neural Networks and Deep Learning (h, c, f, i, o)", "邱锡鹏《神经网络与深度学习》（h、c、f、i、o）"
        ),
        "goodfellow": Text(
            "Goodfellow, Bengio and Courville, Deep Learning (h, s, f, g, q)",
            "Goodfellow 等《深度学习》（h、s、f、g、q）",
        ),
    }
    """How a form offers each value of `symbols`."""
