"""The format of a worksheet. `given` has the same fields, with every value a literal."""

from typing import Annotated, Any, ClassVar, Literal

from numpy.random import Generator
from pydantic import BaseModel, BeforeValidator, Field, SerializeAsAny, ValidationInfo, field_validator, model_validator

from problems import kinds
from problems.convention import Convention
from problems.errors import REQUIRED, BadProblemError, located
from problems.instructor_question import OwnQuestion
from problems.problem import Model, Setting
from problems.stepwise import CarriedCredit, LeastTolerance
from problems.text import Text, Worded, Wording

MAX_STEPS = 50
MAX_EQUATIONS = 60
MAX_VALUES = 100
MAX_PARTS = 200
MAX_OTHER_PARTS = 20


def _lines(label: Text, hint: Text | None = None) -> Setting:
    """For a list that a form shows with one entry a line."""
    return Setting(label, hint, multiline=True)


def _listed(texts: object) -> object:
    return [texts] if isinstance(texts, str) else texts


Formulas = Annotated[
    tuple[Annotated[str, Field(max_length=1000)], ...], Field(max_length=MAX_EQUATIONS), BeforeValidator(_listed)
]
Steps = Annotated[
    Annotated[int, Field(ge=1, le=MAX_STEPS)] | None,
    Setting(Text("Time steps", "时间步数"), Text("Leave it out where there is no time.", "没有时间步时不必填写。")),
]
Values = Annotated[
    dict[Annotated[str, Field(max_length=60)], Any],
    Field(max_length=MAX_VALUES),
    Setting(
        Text("Given values", "已知量"),
        Text(
            "A number, vector or matrix; {from: 0, to: 1, step: 0.1} with an optional shape; or {one_of: [1, 2]}.",
            "数、向量或矩阵；{from: 0, to: 1, step: 0.1}（可带 shape）；或 {one_of: [1, 2]}。",
        ),
    ),
]
Equations = Annotated[
    Formulas,
    _lines(
        Text("Equations", "方程"),
        Text("In any order, such as h[t] = tanh(a[t]).", "顺序不限，例如 h[t] = tanh(a[t])。"),
    ),
]
Ask = Annotated[
    Formulas,
    _lines(
        Text("Asked values", "要求的量"),
        Text(
            "A name means all its steps; h[2] is one; dL/dW is a gradient.",
            "只写名称表示所有时间步；h[2] 表示某一步；dL/dW 表示梯度。",
        ),
    ),
]


class AuthoredMistake(Model):
    id: Annotated[str, Field(min_length=1, max_length=60, pattern=r"^[\w-]+$"), Setting(Text("Id", "编号"))]
    equation: Annotated[Formulas, Field(min_length=1), _lines(Text("The wrong equation", "错误的方程"))]
    feedback: Annotated[Wording, Worded(max_length=2000, required=True), Setting(Text("Feedback", "反馈"))]
    name: Annotated[
        Wording, Worded(max_length=200), Setting(Text("Short name, for Insight", "简称（用于学情分析）"))
    ] = ""


_KINDS = {
    "number": Text("A number", "数值"),
    "formula": Text("A formula", "公式"),
    "shape": Text("A shape", "形状"),
    "choice": Text("A choice", "选择"),
    "word": Text("A word", "填空"),
    "own-concept": Text("A written answer", "简答"),
    "upload": Text("A photo or PDF", "照片或 PDF"),
}
_AS_IN_A_FILE = Text(
    "As in a set's file: a prompt, and a key; or right and wrong for a choice; or model_answer and points; "
    "or points alone for a photo.",
    "写法与习题集文件相同：prompt 加 key；选择题用 right 和 wrong；简答题用 model_answer 和 points；"
    "照片题只需 points。",
)
Weight = Annotated[float, Field(gt=0, le=1000)]


class FixedPart(Model):
    """A question of another kind under the same stem. In a `given`, its `options` are that kind's `given`."""

    drawn: ClassVar[bool] = False

    id: Annotated[str, Field(max_length=40, pattern=r"^[\w-]*$"), Setting(Text("Id", "编号"))] = ""
    kind: Annotated[
        Literal["number", "formula", "shape", "choice", "word", "own-concept", "upload"],
        Setting(Text("Kind", "题型"), choices=_KINDS),
    ]
    weight: Annotated[Weight, Setting(Text("Weight", "权重"))] = 1
    options: Annotated[SerializeAsAny[BaseModel], Setting(Text("Question", "题目"), _AS_IN_A_FILE)]

    @field_validator("options", mode="plain", json_schema_input_type=dict[str, Any])
    @classmethod
    def _of_its_kind(cls, options: Any, info: ValidationInfo) -> Any:
        if "kind" not in info.data:
            return options
        if isinstance(options, dict) and "prompt" not in options:
            raise BadProblemError("prompt", REQUIRED)
        chosen = kinds.kind(info.data["kind"])
        with located():
            return (chosen.options_model if cls.drawn else chosen.given_model).model_validate(options)


class DrawnPart(FixedPart):
    drawn = True

    def fixed(self, rng: Generator, convention: Convention) -> FixedPart:
        """Only a choice has anything to draw. The rest may hold `{{x}}`, which their kinds could not yet read."""
        chosen = kinds.kind(self.kind)
        if self.kind == "choice":
            given = chosen.draw(rng, self.options, convention, 1)[0].given
        else:
            given = chosen.given_model.model_validate(self.options.model_dump())
        return FixedPart.model_construct(**self.model_dump(exclude={"options"}, exclude_unset=True), options=given)


_PARTS = Setting(Text("Parts of other kinds", "其他类型的小题"))


class WorksheetGiven(OwnQuestion):
    steps: Steps = None
    values: Values = Field(default_factory=dict)
    equations: Equations = ()
    ask: Ask = ()
    show: Annotated[
        Formulas,
        _lines(
            Text("Values worked out for the student", "直接给出结果的量"),
            Text("Such as the forward pass of a backward exercise.", "例如反向传播题中的前向结果。"),
        ),
    ] = ()
    derive: Annotated[
        Formulas,
        _lines(
            Text("Gradients asked as formulas", "要求写成公式的梯度"),
            Text("Students answer in the sheet's own names.", "学生用本题中的符号作答。"),
        ),
    ] = ()
    parts: Annotated[tuple[FixedPart, ...], Field(max_length=MAX_OTHER_PARTS), _PARTS] = ()
    weights: Annotated[
        dict[str, Weight],
        Field(max_length=MAX_PARTS),
        Setting(
            Text("Weights of asked values", "各量的权重"),
            Text("By name or by id. The rest weigh 1.", "按名称或编号填写，其余为 1。"),
        ),
    ] = Field(default_factory=dict)
    hide: Annotated[
        Formulas,
        _lines(
            Text("Names not to print", "不显示的量"),
            Text(
                "Values that your text gives, and equations that students must know.",
                "题干中已给出的值，或学生应当掌握的方程。",
            ),
        ),
    ] = ()
    where: Annotated[
        Formulas,
        _lines(Text("Conditions", "取值条件"), Text("What every variant must meet.", "每道随机题都须满足的条件。")),
    ] = ()
    mistakes: Annotated[
        tuple[AuthoredMistake, ...], Field(max_length=30), Setting(Text("Mistakes to name", "要指出的错误"))
    ] = ()
    names: Annotated[
        dict[str, Annotated[Wording, Worded(max_length=100)]],
        Field(max_length=MAX_VALUES + MAX_EQUATIONS),
        Setting(
            Text("Names in words", "各量的名称"), Text("For screen readers and Insight.", "用于读屏软件和学情分析。")
        ),
    ] = Field(default_factory=dict)
    tolerance: Annotated[
        LeastTolerance | None,
        Setting(
            Text("Least tolerance", "最小容差"),
            Text(
                "Each part is allowed the error of four-decimal work, or this if it is more.",
                "每个小题的容差取四位小数计算可能产生的误差，且不低于此值。",
            ),
        ),
    ] = None
    carried_credit: CarriedCredit = 1


_EXAMPLE: dict[str, Any] = {
    "title": {"en": "A leaky memory", "zh": "带泄漏的记忆单元"},
    "prompt": {"en": "Run the cell for two steps, then find the gradient.", "zh": "先算出两个时间步的结果，再求梯度。"},
    "steps": 2,
    "values": {
        "w": {"from": 0.4, "to": 1.5, "step": 0.1},
        "b": {"from": -0.9, "to": 0.9, "step": 0.1},
        "x[t]": {"from": -1, "to": 1, "step": 0.1},
        "h[0]": {"from": 0.2, "to": 0.8, "step": 0.1},
        "y": {"one_of": [-1, 1]},
    },
    "equations": ["z[t] = sigmoid(w * x[t] + b)", "h[t] = (1 - z[t]) * h[t-1] + z[t] * x[t]", "L = (h[T] - y)^2 / 2"],
    "ask": ["z", "h", "L", "dL/dh", "dL/db"],
}


class WorksheetOptions(WorksheetGiven):
    """With nothing to calculate and nothing to ask, it is the example."""

    parts: Annotated[tuple[DrawnPart, ...], Field(max_length=MAX_OTHER_PARTS), _PARTS] = ()

    @model_validator(mode="before")
    @classmethod
    def _or_the_example(cls, data: object) -> object:
        own = {"prompt", "values", "equations", "ask", "parts"}
        return _EXAMPLE | data if isinstance(data, dict) and own.isdisjoint(data) else data
