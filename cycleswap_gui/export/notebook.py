"""The comparison as a Jupyter notebook that needs neither this app nor a network."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256

import numpy as np

from cycleswap_gui import __version__
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.features.block import Block
from cycleswap_gui.engine.features.code.notebook import Attach, NotebookCode, in_data
from cycleswap_gui.engine.features.code.source import Code, assigned, call, literal, unused, written
from cycleswap_gui.engine.models.fitting import Evaluation
from cycleswap_gui.engine.problem import Inputs
from cycleswap_gui.engine.table import Indices
from cycleswap_gui.export import rows, splitting, versions
from cycleswap_gui.export.new_table import NewTable, predicting
from cycleswap_gui.export.parts import Parts
from cycleswap_gui.export.pipeline import model_lines
from cycleswap_gui.export.rows import LEAK
from cycleswap_gui.export.sidecars import SidecarFiles
from cycleswap_gui.panel import wording
from cycleswap_gui.panel.spreadsheet import FORMULA, escaped
from cycleswap_gui.progress import Progress, paced
from cycleswap_gui.studies import comparison, fits, tables
from cycleswap_gui.studies.comparison import Scored
from cycleswap_gui.studies.data import cleaning
from cycleswap_gui.studies.detection import doubts
from cycleswap_gui.studies.prediction import after_fixes
from cycleswap_gui.workspace import Recipe, Workspace, learner_of, recipes
from cycleswap_gui.workspace.leakage import HUNT_WARNING
from cycleswap_gui.workspace.models import LEARNERS

FIXED_IN_THE_APP = (
    "**CycleSwap fixes a leak before it predicts, and this notebook does not.** "
    "To get the same predictions here, apply the fixes in Leakage > Findings, and export again."
)


_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>&#|~@$]|:(?=/)|(?<=www)\.")
"""What Markdown could read as formatting, as HTML, as a formula or as a link."""


@dataclass(frozen=True)
class Cell:
    """One cell of a notebook: Python, or else Markdown."""

    source: str
    is_code: bool = True


def prose(words: str) -> str:
    """Any text as Markdown that shows just that text. The span keeps two $ from starting a formula."""
    one_line = " ".join(words.split())
    markdown = _MARKDOWN_SIGNS.sub(lambda sign: f"&#{ord(sign[0])};", one_line)
    return markdown.replace("&#36;", "<span>&#36;</span>")


def _checksum(content: bytes) -> str:
    """What the exported function `exported_file` recognises a file by."""
    return sha256(content).hexdigest()[:16]


class _Writer:
    """Writes the cells that read the data, split it, and fit and score `models`.

    `attach` puts a file beside the notebook. After `cells`, `credits` has the credits for the word lists that the
    code uses, and `needs` has any unusual packages.
    """

    def __init__(self, w: Workspace, models: Sequence[Scored], attach: Attach, progress: Progress) -> None:
        self._w = w
        self._models = models
        self._attach = attach
        self._progress = progress
        self._problem = tables.problem_of(w, progress)
        # The data has the columns of the whole comparison, so that one model's code can read a notebook's file.
        compared = [model.recipe for model in comparison.compare(w, progress).models]
        columns = rows.columns_of(w, self._problem, compared)
        self._sides = rows.side_columns(w, columns, progress)
        self._columns = columns | self._sides
        self._taken = set(self._columns)
        """The names of the notebook's columns so far."""
        self._made: dict[str, tuple[str, str]] = {}
        """The new columns and values that the models need: see `NotebookCode`."""
        self._parts = Parts("notebook")
        self._cells: list[Cell] = []
        self.credits: list[str] = []
        self.needs: list[str] = []

    def cells(self, new: NewTable | None = None) -> list[Cell]:
        """The cells, in order. With `new`, for a whole notebook. Without, only what it takes to score the models."""
        codes = {}
        for model in self._models:
            new_rows = new.fixed if new and new.scored.index == model.index else {}
            codes[model.index] = self._code(model.recipe, model.evaluation.blocks, new_rows)
        self._add_reading(codes[self._models[0].index], show_rows=new is not None)
        # Writing a model finds out which new columns it needs, and their cell comes before the model's.
        bodies = [
            model_lines(codes[model.index], model.evaluation, partial(call, "evaluate", model.label))
            for model in self._models
        ]
        self._add_new_columns()
        self._add_split()
        self._add_scoring()
        for model, body in zip(self._models, bodies, strict=True):
            self._add_model(model, body)
        if new:
            self._cells.append(Cell("## Compare the models", is_code=False))
            self._cells.append(Cell("pd.DataFrame(results).T.round(3)"))
            self._add_predictions(new, codes[new.scored.index])
        return [self._imports(), *self._cells]

    def _add_text(self, heading: str, *sentences: str) -> None:
        """Add a Markdown cell with a heading and one paragraph."""
        paragraph = " ".join(sentence for sentence in sentences if sentence)
        self._cells.append(Cell(f"## {heading}\n\n{paragraph}", is_code=False))

    def _add_code(self, lines: Sequence[str], also_for: Sequence[str] = ()) -> None:
        """Add a code cell. It starts with the definitions that `lines`, or later lines `also_for`, are the first to use."""
        definitions = self._parts.needed("\n".join([*lines, *also_for]))
        self._cells.append(Cell("\n\n\n".join([*definitions, "\n".join(lines)])))

    def _code(self, recipe: Recipe, blocks: list[Block], new: Inputs) -> NotebookCode:
        """An empty record of one model's code. It shares its new columns and credits with the other models."""
        return NotebookCode(
            problem=self._problem,
            plan=fits.plan_of(self._w, recipe),
            blocks=blocks,
            progress=self._progress,
            needs=self.needs,
            attach=self._attach,
            taken=self._taken,
            made=self._made,
            credits=self.credits,
            new=new,
        )

    def _imports(self) -> Cell:
        """The first code cell. It is written last, when the other cells have shown what they need."""
        if self.needs:
            return Cell(f"# First run: pip install {' '.join(self.needs)}\n{self._parts.imports()}")
        return Cell(self._parts.imports())

    def _add_reading(self, code: NotebookCode, show_rows: bool) -> None:
        """Add the cells that define `data`, and `target`, the name of its target column."""
        problem = self._problem
        columns = self._columns
        notes = dict.fromkeys([*tables.caveats(problem), *cleaning.changes(self._w, self._progress)])
        self._add_text("Read the data", prose(" ".join(notes)) or "One row is one example.")

        file = self._attach("data", ".csv", partial(rows.as_csv, columns, problem.rows, self._progress))
        gaps = [name for name, column in columns.items() if column.missing()[problem.rows].any()]
        lines = ['# Without keep_default_na=False, the text "None" would count as missing.']
        lines += self._read_csv("data", file, columns, problem.rows, gaps)
        texts = dict.fromkeys(name for model in self._models for name in model.recipe.texts(self._w.roles))
        if not_plain := [name for name in texts if not code.is_plain(columns[name])]:
            lines.append("# Curly quotes, wide punctuation and loose accents would hide words.")
            lines += [f"{in_data(name)} = {in_data(name)}.apply(plain)" for name in not_plain]
        lines += self._target_lines()
        if show_rows:
            lines.append("data.head()")
        self._add_code(lines)

    def _read_csv(
        self, table: str, file: object, columns: Inputs, used: Indices, gaps: list[str]
    ) -> list[str]:
        """Lines that read an exported file back exactly, into the variable `table`.

        The file has the rows `used` of `columns`. `gaps` names the columns that may have blank cells.
        """
        of_text = [name for name, column in columns.items() if column.values.dtype == object]
        options: dict[str, object] = {}
        if any(escaped(name) != name or not name.isprintable() for name in columns):
            options = {
                "header": 0,
                "names": list(columns),
            }  # the file's header would not give these names back
        options["dtype"] = dict.fromkeys(of_text, Code("str"))
        options["keep_default_na"] = False
        if blank_is_missing := [name for name in gaps if name not in of_text]:
            options["na_values"] = {name: [""] for name in blank_is_missing}
        if len(columns) == 1:
            options["skip_blank_lines"] = False
        lines = [assigned(table, call("pd.read_csv", file, **options))]

        def has_escapes(name: str) -> bool:
            texts = paced(columns[name].values[used], "Reading texts", self._progress)
            return any(escaped(text) != text for text in texts)

        if with_escapes := [f"{table}[{literal(name)}]" for name in of_text if has_escapes(name)]:
            lines.append("# The file has ' before any text that a spreadsheet would run as a formula.")
            lines.append(assigned("escape", f"^'(?={FORMULA})"))
            lines += [f'{column} = {column}.str.replace(escape, "", regex=True)' for column in with_escapes]
        return lines

    def _target_lines(self) -> list[str]:
        """Lines that define `target`. Classes get a new column, in which they are numbered in the app's order."""
        problem = self._problem
        roles = self._w.roles
        if not problem.classes:
            return [assigned("target", roles.target)]
        numbered: object
        if problem.is_cut:
            numbered = Code(f"({in_data(roles.target)} >= {roles.cut!r}).astype(int)")
        else:
            numbers = {name: number for number, name in enumerate(problem.classes)}
            numbered = call(f"{in_data(roles.target)}.map", numbers)
        column = unused("class", self._taken)
        self._taken.add(column)
        return [assigned(in_data(column), numbered), assigned("target", column)]

    def _add_new_columns(self) -> None:
        """Add the cells for features that need no training, such as sentiment and length, if there are any."""
        if self._made:
            self._add_text(
                "Make new columns",
                "Each value comes from its own row alone. Nothing is learned, so this is safe before the split.",
            )
            self._add_code([line for _, line in self._made.values()])

    def _add_split(self) -> None:
        """Add the cells that choose the training and test rows."""
        self._add_text(
            "Split the rows",
            prose(fits.split_text(self._w, self._progress)),
            "A pipeline learns its words and its scaling in `fit`, so they come from training rows only.",
        )
        self._add_code(splitting.lines(self._w, list(self._sides), self._progress))

    def _add_scoring(self) -> None:
        """Add the cells that define `evaluate`. With folds, it takes one model for all of them, or one for each."""
        self._add_text(
            "Score a model",
            "`evaluate` fits a model, and compares its predictions for the test rows with the truth.",
        )
        scores = {0: "number_scores", 2: "two_class_scores"}.get(len(self._problem.classes), "class_scores")
        if self._w.split.folds == 1:
            lines = [
                "results, fitted = {}, {}\n\n",
                "def evaluate(name, model):",
                '    """Learns from the training rows, and scores the test rows."""',
                "    fitted[name] = model.fit(train, train[target])",
                f"    results[name] = {scores}(model, test, target)",
            ]
        else:
            lines = [
                "results = {}\n\n",
                "def evaluate(name, *models):",
                '    """Learns and scores once per fold, and takes the mean."""',
                "    scores = []",
                "    for model, (train, test) in zip(cycle(models), folds):",
                f"        scores.append({scores}(model.fit(train, train[target]), test, target))",
                "    results[name] = pd.DataFrame(scores).mean().to_dict()",
            ]
        self._add_code([*lines, "    return results[name]"])

    def _add_model(self, model: Scored, body: list[str]) -> None:
        """Add one model's cells: any leak or doubt, what it is, the app's scores, and its code, `body`."""
        w = self._w
        sentences = []
        if model.leaks:
            sentences.append(f"**{LEAK}**")
            body = [f"# {LEAK}", *body]
        if open_doubts := doubts.about(w, model.recipe, self._progress):
            sentences.append(f"**{prose(open_doubts[0].sentence)}**")
        learner = LEARNERS[learner_of(model.recipe, bool(self._problem.classes))].phrase
        scores = [
            f"{metric.title} {wording.number(model.scores[metric.key], 3)}" for metric in fits.metrics_of(w)
        ]
        sentences.append(f"{prose(recipes.describe(model.recipe))}, with {learner}.")
        sentences.append(f"CycleSwap showed {wording.joined(scores)}.")
        self._add_text(prose(model.label), *sentences)
        self._add_code(body)

    def _add_predictions(self, new: NewTable, code: NotebookCode) -> None:
        """Add the cells that predict the new rows. `code` is that of the model as it was tested."""
        label = next(model.label for model in self._models if model.index == new.scored.index)
        first_column = next(iter(new.written.values()))
        every_row = np.arange(len(first_column.values))
        content = rows.as_csv(new.written, every_row, self._progress)
        file_name = self._attach("new", ".csv", lambda: content)
        if self._w.split.folds == 1:
            fitting = [f"model = fitted[{literal(label)}]"]
        else:
            code = self._code(new.scored.recipe, new.model.blocks, new.fixed)
            fitting = self._fit_on_all_rows(new, code)
        self._add_text("Predict new rows", *self._about_predictions(new, label, file_name, code.looks_up))

        # A model that looks its features up works only for exactly these rows, so their file is checked.
        file = call("exported_file", file_name, _checksum(content)) if code.looks_up else file_name
        lines = predicting(new, code)
        lines += self._read_csv("new", file, new.written, every_row, list(new.written))
        if code.looks_up:  # the new rows' features were exported after those of the data
            lines.append("new.index += len(data)")
        lines += ["predictions = predict(new)", "predictions"]
        self._add_code(fitting, also_for=lines)
        self._cells.append(Cell("\n".join(lines)))

    def _fit_on_all_rows(self, new: NewTable, code: NotebookCode) -> list[str]:
        """Lines that define `model` after folds. No one model was tested, so one is fitted on all rows, as in the app."""

        def fit(model: object) -> Code:
            return Code(f"model = {written(model)}.fit(train, train[target])")

        return [
            "train = data.sort_index()  # the folds have tested the method, so now it learns from every row",
            *model_lines(code, Evaluation(self._problem, [], [new.model], []), fit),
        ]

    def _about_predictions(self, new: NewTable, label: str, file_name: object, looks_up: bool) -> list[str]:
        """Sentences on the model and the rows, on how to predict other rows, and on any leak."""
        if looks_up:
            other_rows = (
                "This model's features were exported with those rows, so predict any others in CycleSwap."
            )
        else:
            other_rows = (
                "To predict other rows, put them in that file. Write plain numbers, dates as year-month-day, "
                "categories as the data spells them, and texts without HTML."
            )
        sentences = [
            prose(
                f"The model is {wording.quoted(label)}. The file {file_name} contains {new.about}. {other_rows}"
            )
        ]
        if new.fixes:
            sentences.append("Each new text first gets the leak fixes that the training texts got.")
        if new.scored.leaks:
            sentences.append(f"**{LEAK}**")
        if after_fixes.for_predictions(self._w, self._progress).note:
            sentences.append(FIXED_IN_THE_APP)
        return sentences


def _with_distinct_labels(models: Sequence[Scored]) -> list[Scored]:
    """The models, with a number after any repeated label. The notebook keeps its results by label."""
    distinct: list[Scored] = []
    for model in models:
        distinct.append(replace(model, label=unused(model.label, (earlier.label for earlier in distinct))))
    return distinct


def _title_cell(w: Workspace, files: list[str], last_paragraphs: list[str], progress: Progress) -> Cell:
    """The first cell: the task, what the notebook needs, and which versions gave the app's numbers."""
    problem = tables.problem_of(w, progress)
    texts = wording.joined([problem.table[name].title for name in w.roles.texts])
    title = prose(f"{problem.table.name}: predict {problem.target.title} from {texts}")
    paragraphs = [
        f"Run the cells from top to bottom. Keep this notebook in one folder with {wording.joined(files)}.",
        "It needs Python 3.10 or later, with pandas, NLTK and scikit-learn 1.2 or later.",
        f"Written by CycleSwap {__version__}, whose numbers came from "
        f"{wording.joined(versions.libraries(), most=9)}. "
        "Older versions can give other scores for trees, and slightly other ones for logistic regression.",
        *last_paragraphs,
    ]
    shown = [prose(paragraph) for paragraph in paragraphs if paragraph.strip()]
    return Cell("\n\n".join([f"# {title}", *shown]), is_code=False)


def _as_json(cells: Sequence[Cell]) -> str:
    """The cells as the text of an .ipynb file, in version 4.5 of that format."""

    def stored(number: int, cell: Cell) -> dict[str, object]:
        kind = "code" if cell.is_code else "markdown"
        fields: dict[str, object] = {"cell_type": kind, "id": f"cell-{number}", "metadata": {}}
        if cell.is_code:
            fields |= {"execution_count": None, "outputs": []}
        fields["source"] = re.findall(r"[^\n]*\n|[^\n]+", cell.source)  # its lines, each with its line end
        return fields

    notebook = {
        "cells": [stored(number, cell) for number, cell in enumerate(cells, 1)],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def whole(w: Workspace, sidecars: SidecarFiles, progress: Progress) -> tuple[str, list[str]]:
    """The notebook's text, and notes for the user. Its data files are added to `sidecars`.

    The notes name each model that could not be fitted, a running leak hunt, and any unusual package that is needed.
    """
    compared = comparison.compare(w, progress)
    file_names: dict[str, str] = {}

    def attach(what: str, suffix: str, content: Callable[[], bytes]) -> str:
        """The name of a file, which is made only for the first model that asks for it."""
        if what not in file_names:
            file_names[what] = sidecars.add(what, suffix, content())
        return file_names[what]

    writer = _Writer(w, _with_distinct_labels(compared.models), attach, progress)
    cells = writer.cells(NewTable.of(w, progress))
    notes = list(compared.failures)
    if w.leakage.hunt:
        notes.append(HUNT_WARNING)
    if writer.needs:
        notes.append(f"The notebook also needs: pip install {' '.join(writer.needs)}")
    credits = " ".join([*dict.fromkeys(writer.credits), catalog.credit_of(w.source)])
    title = _title_cell(w, sidecars.names, [credits, *notes], progress)
    return _as_json([title, *cells]), notes


def selected(w: Workspace, progress: Progress) -> tuple[str, str]:
    """The selected model's label, and the notebook's code for that model alone."""
    model = comparison.chosen(w, progress)

    def attach(what: str, suffix: str, content: Callable[[], bytes]) -> object:
        """Code that finds a notebook's file by its content, since this code is not saved with any file."""
        return call("exported_file", f"*-{what}*{suffix}", _checksum(content()))

    cells = _Writer(w, [model], attach, progress).cells()
    code = [cell.source for cell in cells if cell.is_code]
    return model.label, "\n\n\n".join(code) + "\n"
