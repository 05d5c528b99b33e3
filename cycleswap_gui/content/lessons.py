"""Lesson files: reading, checking, and the workspace of each step. docs/lesson-format.md describes them."""

import operator
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from string import ascii_uppercase
from typing import Annotated, Any

import msgspec
from msgspec.structs import force_setattr, replace

from cycleswap_gui import assets, limits
from cycleswap_gui.content import catalog, choices, own_rows, views
from cycleswap_gui.errors import UserError, file_errors
from cycleswap_gui.panel.figures import Tone
from cycleswap_gui.panel.labels import as_id
from cycleswap_gui.workspace import Frozen, Generated, Imported, Workspace, recipes, replace_at

SHIPPED = (
    *("core", "own_words", "extensions", "checklist", "applications", "exercises", "quiz"),
    *("property", "sentiment", "predictive", "economists"),
)
OWN = "own"
"""In place of a built-in data set: the user's own work, with its table and models."""
NO_FIGURE = "none"
NOT_SETTINGS = (
    *("student", "answers", "changes", "notes", "report", "game"),
    *("lesson", "grades", "marking", "sentences", "new_rows"),
)
"""The fields of a workspace that belong to the whole document, and not to one step."""
UNTOLD = "?"
"""In place of the correct number, in the students' copy of an assignment."""
MOST_CONTROLS = 2
FEWEST_ROWS = 200
MOST_BYTES = 500_000
FACT = re.compile(r"\{(\w+)\s*([^{}]*)\}")
FACTS = {
    "headline": 0,
    "rows": 0,
    "used": 0,
    "rule": 1,
    "bar": 1,
    "top": 0,
    "cell": 2,
    "score": 1,
    "measure": 2,
    "distinct": 0,
    "columns": 1,
    "coefficient": 2,
    "shortlisted": 3,
    "vader": 1,
}
"""Each kind of live result, with the number of names that it takes."""
OF_A_MODEL = ("score", "measure", "columns", "coefficient", "shortlisted")
OTHERWISE = "otherwise"
COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt, "=": operator.eq}
_SIDE = r"\s*(\{[^{}]*\}|-?\d+(?:\.\d+)?)\s*"
_CONDITION = re.compile(f"{_SIDE}({'|'.join(COMPARISONS)}){_SIDE}(?:and(?=.)|$)")


class _Named(Frozen, frozen=True, kw_only=True):
    id: str = ""
    """What a saved answer refers to. With one, the words can change; with none, the words are the id."""

    def __post_init__(self) -> None:
        force_setattr(self, "id", self.id or getattr(self, self.__struct_fields__[0]))


class Choice(_Named, frozen=True):
    text: str
    right: bool | str = False
    """True, False, "otherwise", or a condition on live results."""
    feedback: str = ""


class LiveBar(Frozen, frozen=True):
    label: str
    value: str
    """One live result."""
    tone: Tone | None = None


class Step(_Named, frozen=True):
    title: str
    text: str = ""
    view: str = ""
    dataset: str = ""
    set: dict[str, Any] = msgspec.field(default_factory=dict)
    models: tuple[str, ...] = ()
    add: tuple[dict[str, Any], ...] = ()
    select: str = ""
    point: str = ""
    question: str = ""
    choices: tuple[Choice, ...] = ()
    cover: bool = True
    explain: str = ""
    headline: str = ""
    figure: str = ""
    """The id of the view's one figure to show or, with `bars`, their title."""
    bars: tuple[LiveBar, ...] = ()
    controls: Annotated[tuple[str, ...], msgspec.Meta(max_length=MOST_CONTROLS)] = ()
    holds: str = ""
    """A condition that the headline and the explanation take for granted."""
    notes: str = ""
    """For the lecturer alone."""
    review: bool = False
    number: str | float = ""
    """In an assignment, the correct number: one live result, or a fixed number."""
    tolerance: str | float = "1%"
    report: bool = False
    """In an assignment, the answer is the student's report, as the Report tab shows it in this step."""
    points: Annotated[float, msgspec.Meta(ge=0, le=1000)] = 1

    def __post_init__(self) -> None:
        _Named.__post_init__(self)
        if not isinstance(self.number, str):  # as text, a correct number of 0 is still a correct number
            force_setattr(self, "number", f"{self.number:.12f}".rstrip("0").rstrip("."))

    @property
    def has_key(self) -> bool:
        return bool(self.choices or self.number)

    @property
    def view_id(self) -> str:
        return views.id_of(self.view)

    @property
    def narrows(self) -> bool:
        """Does it name the one figure to show?"""
        return bool(self.bars) or self.figure not in ("", NO_FIGURE)

    @property
    def pictured(self) -> bool:
        return self.review or (bool(self.view) and self.figure != NO_FIGURE)

    @property
    def slide_controls(self) -> tuple[str, ...]:
        """Those that it names or, failing that, the one that it points at."""
        points = self.point and self.pictured and not self.point.startswith("figure ")
        return self.controls or ((self.point,) if points else ())

    @property
    def covered(self) -> str:
        """The view to cover until one of the choices is committed to."""
        return self.view_id if self.choices and self.cover else ""

    @property
    def waits(self) -> bool:
        """Is there anything to hold back until the student has answered?"""
        return bool(any(choice.right for choice in self.choices) or (self.question and self.explain))


class Lesson(_Named, frozen=True):
    title: str
    steps: Annotated[tuple[Step, ...], msgspec.Meta(min_length=1)] = msgspec.field(name="step")
    minutes: int = 0
    dataset: str = catalog.LECTURE
    handed_out: bool = False
    """Opening the workspace that holds it starts it."""
    assignment: bool = False
    """Each student has their own rows, and the lecturer marks the answers."""
    rows: Annotated[int, msgspec.Meta(ge=0, le=limits.ROWS)] = 0
    """For each student; 0 is the usual number."""
    sentences: bool = True
    columns: tuple[str, ...] = ()
    """Columns of the table that students get although no step uses them."""
    all_rows: bool = False
    """Students also get the rows that every step leaves out."""

    @property
    def questions(self) -> list[tuple[int, Step]]:
        """Each step that asks something, with its number."""
        return [(number, step) for number, step in enumerate(self.steps, 1) if step.question.strip()]

    @property
    def points(self) -> float:
        return sum(step.points for _, step in self.questions)


def needs_work(lesson: Lesson) -> bool:
    return any((step.dataset or lesson.dataset) == OWN for step in lesson.steps)


def tolerance_of(step: Step) -> tuple[float, bool]:
    """Its size, and whether that is a percentage of the correct number."""
    if not (found := re.fullmatch(r"\s*(\d*\.?\d+(?:e-\d+)?)\s*(%?)\s*", str(step.tolerance))):
        raise ValueError(
            f"the tolerance “{step.tolerance}” is not a number such as 0.5, or a share such as 1%"
        )
    return float(found[1]), bool(found[2])


def with_own_rows(w: Workspace, lesson: Lesson, student_id: str) -> Workspace:
    return replace(w, source=own_rows.drawn(w.source, lesson.rows, own_rows.seed_of(lesson.id, student_id)))


def letter(choice: int) -> str:
    return ascii_uppercase[choice : choice + 1]


def names_in(fact: re.Match[str]) -> list[str]:
    """{cell rust | Texts} names "rust" and "Texts"."""
    return [name.strip() for name in fact[2].split("|", FACTS[fact[1]] - 1)] if fact[2].strip() else []


def conditions(text: str) -> list[tuple[str, str, str]]:
    """The (left, comparison, right) parts of "A < B and C > 0"."""
    if _CONDITION.sub("", text).strip() or not text.strip():
        raise ValueError(f"“{text}” is not a condition such as “{{score A}} < {{score B}}”")
    return _CONDITION.findall(text)


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new


def own(w: Workspace) -> Lesson | None:
    """The lesson that was written in this workspace."""
    return _decoded(w.lesson) if w.lesson else None


@lru_cache(maxsize=1)
def _decoded(lesson: str) -> Lesson:
    return msgspec.json.decode(lesson, type=Lesson)


def settings_of(w: Workspace) -> dict[str, Any]:
    """All that a step can set. A table's rows are not among them."""
    fields = {name: getattr(w, name) for name in w.__struct_fields__ if name not in NOT_SETTINGS}
    settings: dict[str, Any] = msgspec.to_builtins(
        fields, enc_hook=lambda each: str(each) if isinstance(each, str) else None
    )
    return settings


def _with_seed_and_rows(w: Workspace, now: Workspace) -> Workspace:
    """A seed that the user chose goes with them to any data set. The number of rows stays with its own."""
    if not (isinstance(w.source, Generated) and isinstance(now.source, Generated)):
        return w
    if now.source.dataset == w.source.dataset:
        w = replace_at(w, "source.rows", max(now.source.rows, FEWEST_ROWS))
    usual = catalog.card(now.source.dataset).preset.source
    return w if now.source.seed == usual.seed else replace_at(w, "source.seed", now.source.seed)


def workspace_for(
    lesson: Lesson, step: Step, now: Workspace | None = None, work: Workspace | None = None
) -> Workspace:
    """The data set's preset, or the user's own `work`, with the step's settings.

    `now` gives the seed and the rows. In an assignment, its student's ID decides them.
    """
    if (dataset := step.dataset or lesson.dataset) == OWN:
        w = work or catalog.lecture()
    else:
        w = catalog.card(dataset).preset
        w = _with_seed_and_rows(w, now) if now and not lesson.assignment else w
    if step.models:
        w = replace(w, recipes=tuple(w.recipes[model_index(w, name)] for name in step.models))
    settings, source, new_rows = _merged(settings_of(w), step.set), w.source, w.new_rows
    settings["recipes"] = [*settings["recipes"], *step.add]

    def rows(_kind: type, _nothing: object) -> object:
        if not isinstance(source, Imported):
            raise ValueError("it needs an opened table")
        return source.cells

    w = msgspec.convert(settings, Workspace, dec_hook=rows)
    # No lesson shows sentences in a document that has them switched off.
    w = replace(w, new_rows=new_rows, sentences=lesson.sentences and (work is None or work.sentences))
    catalog.check(w.source)
    if lesson.assignment and now and now.student.id:
        w = with_own_rows(w, lesson, now.student.id)
    w = replace_at(w, "looking.detail", as_id(w.looking.detail))
    if step.select:
        w = recipes.selected(w, model_index(w, step.select))
    return w


def model_index(w: Workspace, name: str) -> int:
    names = [recipe.name for recipe in w.recipes]
    if name not in names:
        raise UserError(f"There is no model called “{name}”.", f"The models are: {', '.join(names)}.")
    return names.index(name)


def _check_number(lesson: Lesson, step: Step) -> None:
    if not (lesson.assignment and step.question.strip()) or step.choices:
        raise ValueError("a correct number needs an assignment, and a question without choices")
    if "{headline" in (number := str(step.number)) or not re.fullmatch(_SIDE, number):
        raise ValueError(f"the correct number “{number}” is not one live result, or a number such as 0.5")
    tolerance_of(step)


def _check(lesson: Lesson, step: Step, work: Workspace | None) -> None:
    if personal := set(NOT_SETTINGS) & set(step.set):
        raise ValueError(f"a step cannot set the student's {' or '.join(sorted(personal))}")
    w = workspace_for(lesson, step, work=work)
    for value, known in ((w.metric, list(choices.measures_of(w))), (w.looking.detail, choices.details_of(w))):
        if value and value not in known:
            raise ValueError(f"“{value}” is not one of {', '.join(known)}")
    if step.view and step.view_id not in views.IDS:
        raise ValueError(f"there is no view “{step.view}”; the views are {', '.join(views.IDS)}")
    if not all(choice.text.strip() for choice in step.choices):
        raise ValueError("a choice has no text")
    keyless = lesson.assignment and lesson.handed_out
    if step.choices and not (step.question and (keyless or any(choice.right for choice in step.choices))):
        raise ValueError("choices need a question, and one that can be correct")
    if step.number and not keyless:
        _check_number(lesson, step)
    if step.report and (step.has_key or not (lesson.assignment and step.question.strip())):
        raise ValueError(
            "asking for the report needs an assignment, and a question without choices or a number"
        )
    if len({choice.id for choice in step.choices}) < len(step.choices):
        raise ValueError("two choices have the same text or id")
    rules = [
        choice.right for choice in step.choices if isinstance(choice.right, str) and choice.right != OTHERWISE
    ]
    rules += [step.holds] * bool(step.holds)
    if not step.view and (step.figure or step.bars or step.controls):
        raise ValueError("a figure, bars or controls need the step to have a view")
    for bar in step.bars:
        if not FACT.fullmatch(bar.value) or "{headline" in bar.value:
            raise ValueError(f"the value of the bar “{bar.label}” is not one live result that is a number")
    for rule in rules:
        conditions(rule)
        if "{headline" in rule:
            raise ValueError("{headline} is not a number, so it cannot be used in a condition")
    if FACT.search(
        " ".join([step.title, step.text, step.question, *(choice.text for choice in step.choices)])
    ):
        raise ValueError("live results can be used only in headline, explain, feedback, bars and conditions")
    live = [step.headline, step.explain, str(step.number), *rules, *(bar.value for bar in step.bars)]
    for fact in FACT.finditer(" ".join([*live, *(choice.feedback for choice in step.choices)])):
        if fact[1] not in FACTS:
            raise ValueError(f"{fact[0]} is not a live result; they are {', '.join(FACTS)}")
        if len(names_in(fact)) != FACTS[fact[1]]:
            raise ValueError(f"{fact[0]} needs {FACTS[fact[1]]} names, with | between them")
        if fact[1] in OF_A_MODEL:
            model_index(w, names_in(fact)[0])
        elif fact[1] not in ("rows", "used", "rule", "vader", "distinct") and not step.view:
            raise ValueError(f"{fact[0]} needs the step to have a view")


@contextmanager
def naming_mistakes(name: str, number: int = 0, step: Step | None = None) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise UserError(f"The lesson “{name}” is not UTF-8 text.", "Save it again as UTF-8.") from error
    except (ValueError, TypeError, RecursionError, UserError) as error:
        where = f", in step {number} (“{step.title}”)" if step else ""
        found = re.sub(
            r"`\$\.step\[(\d+)\]\.?([^`]*)`", lambda at: f"step {int(at[1]) + 1} {at[2]}".strip(), str(error)
        )
        raise UserError(
            f"The lesson “{name}” has a mistake{where}: {found.replace('$.', '').rstrip('.')}."
        ) from error


def check(lesson: Lesson, name: str, work: Workspace | None = None) -> Lesson:
    ids = [step.id for step in lesson.steps]
    for number, step in enumerate(lesson.steps, 1):
        with naming_mistakes(name, number, step):
            if ids.count(step.id) > 1:
                raise ValueError("another step has the same title or id")
            _check(lesson, step, work)
    with naming_mistakes(name):
        if lesson.assignment and not lesson.questions:
            raise ValueError("an assignment needs a question")
        if 0 < lesson.rows < limits.FEWEST_ROWS:
            raise ValueError(f"each student needs at least {limits.FEWEST_ROWS} rows")
    return lesson


def parse(content: bytes, name: str, work: Workspace | None = None) -> Lesson:
    with naming_mistakes(name):
        lesson = msgspec.convert(tomllib.loads(content.decode("utf-8-sig")), Lesson)
    return check(lesson, name, work)


def read(path: Path, work: Workspace | None = None) -> Lesson:
    with file_errors("open", path), path.open("rb") as file:
        content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise UserError(f"“{path.name}” is larger than the limit for a lesson, {MOST_BYTES // 1000} kB.")
    return parse(content, path.name, work)


@cache
def shipped(name: str) -> Lesson:
    return parse(assets.resource(f"lessons/{name}.toml").read_bytes(), name)
