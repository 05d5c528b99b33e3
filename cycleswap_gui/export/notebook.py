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
from cycleswap_gui.export import rows, versions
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


@dataclass(frozen=True)
class Cell:
    source: str
    is_code: bool = True


def prose(words: str) -> str:
    """Any text as Markdown that shows just that text. The span keeps two $ from starting a formula."""
    marked = r"[\\`*_\[\]<>&#|~@$]|:(?=/)|(?<=www)\."
    escaped = re.sub(marked, lambda found: f"&#{ord(found[0])};", " ".join(words.split()))
    return escaped.replace("&#36;", "<span>&#36;</span>")


class _Writer:
    def __init__(self, w: Workspace, models: Sequence[Scored], attach: Attach, progress: Progress) -> None:
        self._w, self._models, self._attach, self._progress = w, models, attach, progress
        self._problem = tables.problem_of(w, progress)
        compared = [model.recipe for model in comparison.compare(w, progress).models]
        self._columns = rows.columns_of(w, self._problem, compared)
        self._sides = rows.side_columns(w, self._columns, progress)
        self._columns |= self._sides
        self._taken = set(self._columns)
        self._parts = Parts("notebook")
        self.credits: list[str] = []
        self.needs: list[str] = []
        self._made: dict[str, tuple[str, str]] = {}
        self._cells: list[Cell] = []

    def _say(self, heading: str, *sentences: str) -> None:
        self._cells.append(Cell(f"## {heading}\n\n{' '.join(filter(None, sentences))}", is_code=False))

    def _run(self, *lines: str) -> None:
        code = "\n".join(lines)
        self._cells.append(Cell("\n\n\n".join([*self._parts.needed(code), code])))

    def _code(self, recipe: Recipe, blocks: list[Block], new: Inputs) -> NotebookCode:
        shared = (self.needs, self._attach, self._taken, self._made, self.credits)
        return NotebookCode(
            self._problem, fits.plan_of(self._w, recipe), blocks, self._progress, *shared, new=new
        )

    def cells(self, new: NewTable | None = None) -> list[Cell]:
        """With `new`, a whole notebook. Without, only what it takes to score the models."""
        w, problem, made = self._w, self._problem, self._made
        reads = {new.scored.index: new.fixed} if new else {}
        codes = [self._code(m.recipe, m.evaluation.blocks, reads.get(m.index, {})) for m in self._models]
        notes = dict.fromkeys([*tables.caveats(problem), *cleaning.changes(w, self._progress)])
        self._say("Read the data", prose(" ".join(notes)) or "One row is one example.")
        self._run(*self._reading(codes[0]), *["data.head()"] * bool(new))
        bodies = [
            model_lines(code, model.evaluation, partial(call, "evaluate", model.label))
            for code, model in zip(codes, self._models, strict=True)
        ]
        if made:
            self._say(
                "Make new columns",
                "Each value comes from its own row alone. Nothing is learned, so this is safe before the split.",
            )
            self._run(*(line for _, line in made.values()))
        self._say(
            "Split the rows",
            prose(fits.split_text(w, self._progress)),
            "A pipeline learns its words and its scaling in `fit`, so they come from training rows only.",
        )
        self._run(*self._split())
        self._say(
            "Score a model",
            "`evaluate` fits a model, and compares its predictions for the test rows with the truth.",
        )
        self._run(*self._testing())
        for model, body in zip(self._models, bodies, strict=True):
            learner = LEARNERS[learner_of(model.recipe, bool(problem.classes))].phrase
            shown = [f"{m.title} {wording.number(model.scores[m.key], 3)}" for m in fits.metrics_of(w)]
            self._say(
                prose(model.label),
                f"**{LEAK}**" * model.leaks,
                *(
                    f"**{prose(doubt.sentence)}**"
                    for doubt in doubts.about(w, model.recipe, self._progress)[:1]
                ),
                f"{prose(recipes.describe(model.recipe))}, with {learner}.",
                f"CycleSwap showed {wording.joined(shown)}.",
            )
            self._run(*[f"# {LEAK}"] * model.leaks, *body)
        if new:
            self._cells += [
                Cell("## Compare the models", is_code=False),
                Cell("pd.DataFrame(results).T.round(3)"),
            ]
            place = [model.index for model in self._models].index(new.scored.index)
            self._predict(new, codes[place], self._models[place].label)
        install = f"# First run: pip install {' '.join(self.needs)}\n" * bool(self.needs)
        return [Cell(install + self._parts.imports()), *self._cells]

    def _read(self, table: str, file: object, columns: Inputs, used: Indices, gaps: list[str]) -> list[str]:
        """Lines that read an exported file back exactly. `gaps` are the numbers and dates that may be blank."""
        worded = [name for name, column in columns.items() if column.values.dtype == object]
        renamed = any(escaped(name) != name or not name.isprintable() for name in columns)
        read = call(
            "pd.read_csv",
            file,
            header=0 if renamed else None,
            names=list(columns) if renamed else None,
            dtype=dict.fromkeys(worded, Code("str")),
            keep_default_na=False,
            na_values={name: [""] for name in gaps if name not in worded} or None,
            skip_blank_lines=False if len(columns) == 1 else None,
        )
        lines = [assigned(table, read)]
        texts = {name: paced(columns[name].values[used], "Reading texts", self._progress) for name in worded}
        if quoted := [f"{table}[{literal(n)}]" for n in worded if any(escaped(t) != t for t in texts[n])]:
            lines.append("# The file has ' before any text that a spreadsheet would run as a formula.")
            lines.append(assigned("escape", f"^'(?={FORMULA})"))
            lines += [f'{each} = {each}.str.replace(escape, "", regex=True)' for each in quoted]
        return lines

    def _reading(self, code: NotebookCode) -> list[str]:
        problem, columns, target = self._problem, self._columns, self._w.roles.target
        file = self._attach("data", ".csv", partial(rows.as_csv, columns, problem.rows, self._progress))
        gaps = [name for name, column in columns.items() if column.missing()[problem.rows].any()]
        lines = [
            '# Without keep_default_na=False, the text "None" would count as missing.',
            *self._read("data", file, columns, problem.rows, gaps),
        ]
        texts = dict.fromkeys(name for model in self._models for name in model.recipe.texts(self._w.roles))
        if fancy := [name for name in texts if not code.is_plain(columns[name])]:
            lines.append("# Curly quotes, wide punctuation and loose accents would hide words.")
            lines += [f"{in_data(name)} = {in_data(name)}.apply(plain)" for name in fancy]
        if problem.classes:
            value: object = call(
                f"{in_data(target)}.map", {name: n for n, name in enumerate(problem.classes)}
            )
            if problem.is_cut:
                value = Code(f"({in_data(target)} >= {self._w.roles.cut!r}).astype(int)")
            target = unused("class", self._taken)
            self._taken.add(target)
            lines.append(assigned(in_data(target), value))
        return [*lines, assigned("target", target)]

    def _predict(self, new: NewTable, code: NotebookCode, label: str) -> None:
        """With folds no one model was tested, so one is fitted on all rows, as in the app."""
        w, every = self._w, np.arange(len(next(iter(new.written.values())).values))
        content = rows.as_csv(new.written, every, self._progress)
        file = name = self._attach("new", ".csv", lambda: content)
        fitting = [f"model = fitted[{literal(label)}]"]
        if w.split.folds > 1:
            code = self._code(new.scored.recipe, new.model.blocks, new.fixed)
            final = Evaluation(self._problem, [], [new.model], [])
            fitting = [
                "train = data.sort_index()  # the folds have tested the method, so now it learns from every row",
                *model_lines(
                    code, final, lambda model: Code(f"model = {written(model)}.fit(train, train[target])")
                ),
            ]
        own = (
            "To predict other rows, put them in that file. Write plain numbers, dates as year-month-day, "
            "categories as the data spells them, and texts without HTML."
        )
        if code.looks_up:
            file = call("exported_file", name, sha256(content).hexdigest()[:16])
            own = "This model's features were exported with those rows, so predict any others in CycleSwap."
        self._say(
            "Predict new rows",
            prose(f"The model is {wording.quoted(label)}. The file {name} contains {new.about}. {own}"),
            "Each new text first gets the leak fixes that the training texts got." * bool(new.fixes),
            f"**{LEAK}**" * new.scored.leaks,
            FIXED_IN_THE_APP if after_fixes.for_predictions(w, self._progress).note else "",
        )
        lines = [
            *predicting(new, code),
            *self._read("new", file, new.written, every, list(new.written)),
            *["new.index += len(data)"] * code.looks_up,
            "predictions = predict(new)",
            "predictions",
        ]
        self._cells.append(
            Cell("\n\n\n".join([*self._parts.needed("\n".join(fitting + lines)), "\n".join(fitting)]))
        )
        self._cells.append(Cell("\n".join(lines)))

    def _split(self) -> list[str]:
        split = self._w.split
        if self._sides:
            chosen = "# CycleSwap chose the sides on the table as it was opened, before any cleaning."
            if split.folds == 1:
                return [chosen, assigned("train, test", call("sides", Code("data"), *self._sides))]
            return [
                chosen,
                assigned("columns", list(self._sides)),
                "folds = [sides(data, each) for each in columns]",
            ]
        if split.by == "time":
            group = literal(self._w.roles.group)
            apart = f"train, test = groups_apart(train, test, {group})"
            if split.folds > 1:
                apart = f"folds = [groups_apart(train, test, {group}) for train, test in folds]"
            return self._split_by_time() + [apart] * split.new_groups
        stratified = split.by == "stratified" and bool(self._problem.classes)
        classes = Code("data[target]") if stratified else None
        options: dict[str, object] = (
            {"test_size": split.test_share} if split.folds == 1 else {"shuffle": True}
        )
        options["random_state"] = split.seed
        if split.by != "group" and split.folds == 1:
            return [
                assigned("train, test", call("train_test_split", Code("data"), **options, stratify=classes))
            ]
        if split.by != "group":
            splitter = call("StratifiedKFold" if stratified else "KFold", split.folds, **options)
            places = written(call("splitter.split", Code("data"), *filter(None, [classes])))
            folds = f"folds = [(data.iloc[train], data.iloc[test]) for train, test in {places}]"
            return [assigned("splitter", splitter), folds]
        groups = assigned("groups", self._groups())
        if split.folds > 1:
            return [groups, f"folds = group_folds(data, groups, {split.folds}, seed={split.seed})"]
        return [
            groups,
            assigned("splitter", call("GroupShuffleSplit", 1, **options)),
            "train, test = (data.iloc[rows] for rows in next(splitter.split(data, groups=groups)))",
        ]

    def _groups(self) -> object:
        """Groups are dealt in their sorted order, so a column with an order of its own must spell it out."""
        name = self._w.roles.group
        column, used = self._problem.table[name], self._problem.rows
        if column.values.dtype != object:
            if column.missing()[used].any():
                return Code(f"pd.factorize({in_data(name)}, sort=True, use_na_sentinel=False)[0]")
        elif order := column.own_order():
            return call(f"{in_data(name)}.map", {level: n for n, level in enumerate(order)})
        return in_data(name)

    def _split_by_time(self) -> list[str]:
        name = self._w.roles.time
        firsts = np.array([fold.test[0] for fold in fits.folds(self._w, self._progress)])
        starts = rows.values_of(self._problem.table[name], firsts)
        lines = [f'data = data.sort_values({literal(name)}, kind="stable")', f"time = {in_data(name)}"]
        if len(starts) == 1:
            start = assigned("start", starts[0]) + "  # where the test rows begin"
            return [*lines, start, "train, test = data[time < start], data[time >= start]"]
        return [
            *lines,
            "# Each fold is tested from its own start up to the next one.",
            assigned("starts", starts),
            "fold = sum(time >= start for start in starts)",
            f"folds = [(data[fold < n], data[fold == n]) for n in range(1, {len(starts) + 1})]",
        ]

    def _testing(self) -> list[str]:
        scores = {0: "number_scores", 2: "two_class_scores"}.get(len(self._problem.classes), "class_scores")
        models = "model" if self._w.split.folds == 1 else "*models"
        if self._w.split.folds == 1:
            body = [
                '"""Learns from the training rows, and scores the test rows."""',
                "fitted[name] = model.fit(train, train[target])",
                f"results[name] = {scores}(model, test, target)",
            ]
        else:
            scored = f"{scores}(model.fit(train, train[target]), test, target)"
            body = [
                '"""Learns and scores once per fold, and takes the mean."""',
                f"scores = [{scored} for model, (train, test) in zip(cycle(models), folds)]",
                "results[name] = pd.DataFrame(scores).mean().to_dict()",
            ]
        body.append("return results[name]")
        kept = "results, fitted = {}, {}" if self._w.split.folds == 1 else "results = {}"
        return [kept, "", "", f"def evaluate(name, {models}):", *(f"    {line}" for line in body)]


def _distinct(models: Sequence[Scored]) -> list[Scored]:
    """Results are kept by label, so two models must not share one."""
    found: list[Scored] = []
    for model in models:
        found.append(replace(model, label=unused(model.label, (each.label for each in found))))
    return found


def whole(w: Workspace, sidecars: SidecarFiles, progress: Progress) -> tuple[str, list[str]]:
    """The notebook's text, and notes: each model that is not in it, and any unusual package that it needs."""
    compared, problem = comparison.compare(w, progress), tables.problem_of(w, progress)
    notes = [*compared.failures, *[HUNT_WARNING] * bool(w.leakage.hunt)]
    names: dict[str, str] = {}

    def attach(what: str, suffix: str, content: Callable[[], bytes]) -> str:
        return names.get(what) or names.setdefault(what, sidecars.add(what, suffix, content()))

    writer, new = _Writer(w, _distinct(compared.models), attach, progress), NewTable.of(w, progress)
    cells, credits = writer.cells(new), [*dict.fromkeys(writer.credits), catalog.credit_of(w.source)]
    notes += [f"The notebook also needs: pip install {' '.join(writer.needs)}"] * bool(writer.needs)
    job = f"predict {problem.target.title} from {wording.joined([problem.table[n].title for n in w.roles.texts])}"
    paragraphs = [
        f"Run the cells from top to bottom. Keep this notebook in one folder with {wording.joined(sidecars.names)}.",
        "It needs Python 3.10 or later, with pandas, NLTK and scikit-learn 1.2 or later.",
        f"Written by CycleSwap {__version__}, whose numbers came from "
        f"{wording.joined(versions.libraries(), most=9)}. "
        "Older versions can give other scores for trees, and slightly other ones for logistic regression.",
        " ".join(credits),
        *notes,
    ]
    title = "\n\n".join([f"# {prose(f'{problem.table.name}: {job}')}", *filter(None, map(prose, paragraphs))])
    cells = [Cell(title, is_code=False), *cells]
    notebook = {
        "cells": [
            {"cell_type": "code" if cell.is_code else "markdown", "id": f"cell-{n}", "metadata": {}}
            | ({"execution_count": None, "outputs": []} if cell.is_code else {})
            | {"source": re.findall(r"[^\n]*\n|[^\n]+", cell.source)}
            for n, cell in enumerate(cells, 1)
        ],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n", notes


def selected(w: Workspace, progress: Progress) -> tuple[str, str]:
    """The selected model's label, and the notebook's code for that model alone."""
    model = comparison.chosen(w, progress)

    def attach(what: str, suffix: str, content: Callable[[], bytes]) -> object:
        """This code is written to no folder, so it knows its files by their content."""
        return call("exported_file", f"*-{what}*{suffix}", sha256(content()).hexdigest()[:16])

    cells = _Writer(w, [model], attach, progress).cells()
    code = [cell.source for cell in cells if cell.is_code]
    return model.label, "\n\n\n".join(code) + "\n"
