"""The commands. Each adds what the user should know to `arguments.notes`."""

import argparse
from codecs import BOM_UTF8
from pathlib import Path

from msgspec.structs import replace

from cycleswap_gui import limits, studies
from cycleswap_gui.cli.output import print_grid, print_json, printable
from cycleswap_gui.cli.sources import built_in, column_of, read_table, workspace_of
from cycleswap_gui.errors import UserError
from cycleswap_gui.export import documents
from cycleswap_gui.panel import Grid, spreadsheet, wording
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import files
from cycleswap_gui.workspace import Workspace, replace_at


def _check_csv(out: Path, *inputs: Path | None, ending: str = ".csv") -> None:
    if out.suffix.lower() not in (".csv", ".txt", "", ending):
        raise UserError(f"“{out.name}” would contain plain CSV.", "End its name with .csv.")
    if any(each and each.exists() and out.exists() and each.samefile(out) for each in inputs):
        raise UserError(f"“{out.name}” is a table that is being read.", "Choose another name for --out.")


def generate(arguments: argparse.Namespace) -> None:
    """Write a built-in data set as CSV, without its hidden truth."""
    _check_csv(arguments.out)
    grid = studies.data.grids.published(built_in(arguments), silent)
    content = spreadsheet.as_csv(grid, encoding="utf-8")
    files.write(arguments.out, BOM_UTF8 * (not content.isascii()) + content)  # students open it in Excel


def score(arguments: argparse.Namespace) -> None:
    """Score a text, or a column of a table, with VADER."""
    if (arguments.say is None) == (arguments.file is None):
        raise UserError("Give either --say TEXT or FILE --text COLUMN.")
    if arguments.file is None:
        if len(arguments.say) > limits.TYPED_CHARACTERS:
            raise UserError(
                f"The text is longer than the limit of {limits.TYPED_CHARACTERS:,} characters.",
                "Put it in a table.",
            )
        texts = [arguments.say]
    else:
        source = read_table(arguments)
        texts, notes = studies.data.opening.texts_of(source, column_of(source, arguments.text), silent)
        arguments.notes += notes
    scores = studies.lexicon.scores.score_all(texts, silent)
    if arguments.json:
        print_json({"scores": scores})
    else:
        keys = ("compound", "neg", "neu", "pos")
        rows = [
            (*(f"{each[key]:.4f}" for key in keys), wording.clipped(text, 60))
            for each, text in zip(scores, texts, strict=True)
        ]
        print_grid(Grid("", (*keys, "text"), rows, frozenset(range(4))))


def compare(arguments: argparse.Namespace) -> None:
    """Fit the comparison's models on one split, and print their scores."""
    w, study = workspace_of(arguments), studies.comparison
    comparison = study.compare(w, silent)
    best, problem = study.best_honest(w, comparison), studies.tables.problem_of(w, silent)
    shown = study.foremost(w, comparison)
    headline, warnings = study.headline(w, comparison, shown, silent), study.warnings(w, comparison, shown)
    arguments.notes += comparison.failures
    if arguments.json:
        models = [
            {"name": m.recipe.name, "leaks": m.leaks, **m.scores, "columns": m.evaluation.models[0].columns}
            | {"verdict": study.judgement(w, comparison, m, silent).verdict if m.index else None}
            for m in comparison.models
        ]
        print_json(
            {"rows": len(problem.rows), "task": "classification" if problem.classes else "regression"}
            | {
                "classes": problem.classes,
                "models": models,
                "headline": str(headline),
                "best": None if best.leaks else best.recipe.name,
            }
            | {"warnings": [*warnings, *studies.cautions.caveats(shown.evaluation), *comparison.failures]}
            | {
                "doubts": [
                    each.finding.as_json() for each in study.doubts_about(w, comparison, shown, silent)
                ]
            }
        )
        return
    alphas = [
        f"“{m.label}” has {alpha}."
        for m in comparison.models
        if (alpha := studies.fits.alpha_text(m.recipe, m.evaluation))
    ]
    above = dict.fromkeys([headline, study.result(w, comparison, shown, silent), *warnings])
    print(*map(printable, above), "", sep="\n")
    print_grid(study.scores_grid(w, comparison))
    print("", *map(printable, [studies.fits.split_text(w, silent), *alphas]), sep="\n")


def _model_named(w: Workspace, name: str) -> int:
    """An exact name wins over one in another letter case, or without its + sign."""
    for form in (str, lambda each: each.casefold().strip("+ ")):
        if form(name) in (names := [form(recipe.name) for recipe in w.recipes]):
            return names.index(form(name))
    listed = ", ".join(wording.quoted(recipe.name) for recipe in w.recipes)
    raise UserError(f"There is no model “{name}”.", f"The models are: {listed}.")


def predict(arguments: argparse.Namespace) -> None:
    """Predict the rows of a new table, each with a 90 percent range or a probability, and write them as CSV."""
    _check_csv(arguments.out, arguments.file, arguments.new)
    w = workspace_of(arguments)
    w = replace_at(w, "looking.model", -1 if arguments.model is None else _model_named(w, arguments.model))
    if arguments.new:
        file = studies.new_rows.read(w, arguments.new, silent)
        arguments.notes += [f"{arguments.new.name}: {note}" for note in file.notes]
        w = replace_at(w, "new_rows", file.source)
    grid, notes = studies.models.predict_new_rows.saved(w, silent)
    files.write(arguments.out, spreadsheet.as_csv(grid, encoding="utf-8"))
    arguments.notes += notes


def leaks(arguments: argparse.Namespace) -> None:
    """Look for leaks in every column, and print the findings, the most costly first."""
    w = workspace_of(arguments)
    findings = studies.findings.of(w, silent)
    if arguments.json:
        print_json({"findings": [finding.as_json() for finding in findings]})
        return
    for finding in findings:
        scores = "" if finding.is_handled else studies.findings.scores_text(w, finding)
        said = " ".join(filter(None, [finding.message, scores, finding.question]))
        print(printable(f"{finding.verdict.upper()} ({finding.candidate.kind}): {said}"))
    if not findings:
        print(
            "No check found anything. You should still ask about each column: "
            "would you know its value when the model is used?"
        )


def mark(arguments: argparse.Namespace) -> None:
    """Mark a folder or a zip of hand-ins. Write a row per file, or the class list with each student's total."""
    marking, out = studies.marking, arguments.out
    work = marking.marked_class.lecturers_file(arguments.assignment, silent)
    ending = ".csv"
    if arguments.class_list:
        listed = marking.class_list.read(arguments.class_list, silent)
        work = replace_at(
            work, "marking", replace(work.marking, class_list=listed, column=arguments.column or "")
        )
        ending = marking.upload.ending_of(listed)
    elif arguments.column:
        raise UserError("--column needs --class-list.")
    _check_csv(out, arguments.assignment, arguments.class_list, arguments.folder, ending=ending)

    files_read = marking.marked_class.collect(work, arguments.folder, silent, alone=True)
    marked = marking.marked_class.marked(replace_at(work, "marking.hand_ins", files_read), silent)
    book = marking.gradebook.Gradebook(marked, work.grades)
    arguments.notes.append(book.headline)
    if arguments.class_list:
        content, note = marking.upload.filled(book)
        # The list has no place for these.
        problems = [f"{entry.file.name}: {said}" for entry in marked.entries if (said := book.problem(entry))]
        arguments.notes += [*problems, note]
    else:
        content = spreadsheet.as_csv(book.table(), encoding="utf-8")
    files.write(out, content)
    if troubled := len(book.problems().rows):
        arguments.notes.append(f"{wording.counted(troubled, 'file has', 'files have')} a problem.")
    if arguments.feedback:
        from cycleswap_gui.export import feedback  # late, as it loads the templates' library

        arguments.notes.append(feedback.write(book, arguments.feedback, silent))


def export(arguments: argparse.Namespace) -> None:
    """Write a report (.html), a notebook (.ipynb) or a Spark job (.py)."""
    arguments.notes.append(documents.write(workspace_of(arguments), arguments.to, silent))
