"""The commands: each prints or writes a result of `cycleswap_gui.commands`.

A command's docstring is also its text in --help.
"""

import argparse
from codecs import BOM_UTF8
from pathlib import Path

from cycleswap_gui import studies
from cycleswap_gui.cli.output import print_grid, print_json, printable, show_time_left
from cycleswap_gui.commands import results
from cycleswap_gui.commands.request import Request
from cycleswap_gui.commands.sources import workspace_of
from cycleswap_gui.errors import UserError
from cycleswap_gui.export import documents
from cycleswap_gui.panel import Grid, spreadsheet, wording
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import files
from cycleswap_gui.workspace import replace_at

SHOWN_CHARACTERS = 60
"""How much of each text `score` prints."""


def _check_csv(out: Path, *inputs: Path | None, ending: str = ".csv") -> None:
    """Raise a `UserError` if the output file's name does not suit CSV, or if it is one of the `inputs`.

    `ending` is one more ending that is allowed, for a file that keeps the form of a class list.
    """
    if out.suffix.lower() not in (".csv", ".txt", "", ending):
        raise UserError(f"“{out.name}” would contain plain CSV.", "End its name with .csv.")
    if out.exists() and any(path and path.exists() and path.samefile(out) for path in inputs):
        raise UserError(f"“{out.name}” is a table that is being read.", "Choose another name for --out.")


def generate(request: Request, arguments: argparse.Namespace) -> None:
    """Write a built-in data set as CSV, without its hidden truth."""
    _check_csv(arguments.out)
    from cycleswap_gui.engine import writing  # late, so that --help needs no pandas

    digits = studies.data.grids.CSV_DIGITS
    content = writing.as_csv(results.generated(request), silent, digits, for_excel=False)
    if not content.isascii():
        content = BOM_UTF8 + content  # students open it in Excel, which needs this to recognise UTF-8
    files.write(arguments.out, content)


def score(request: Request, arguments: argparse.Namespace) -> None:
    """Score a text, or a column of a table, with VADER."""
    if (arguments.say is None) == (request.source is None):
        raise UserError("Give either --say TEXT or FILE --text COLUMN.")
    if request.source:
        texts = results.texts_of_table(request)
    else:
        results.check_typed(arguments.say)
        texts = [arguments.say]
    scores = results.scores(texts)
    if arguments.json:
        print_json({"scores": scores})
        return
    rows = []
    for text, text_scores in zip(texts, scores, strict=True):
        numbers = [f"{text_scores[key]:.4f}" for key in results.SCORES]
        rows.append((*numbers, wording.clipped(text, SHOWN_CHARACTERS)))
    print_grid(Grid("", (*results.SCORES, "text"), rows, numeric=frozenset(range(len(results.SCORES)))))


def compare(request: Request, arguments: argparse.Namespace) -> None:
    """Fit the comparison's models on one split, and print their scores."""
    w = workspace_of(request, show_time_left)
    result = results.comparison(w, request)
    if arguments.json:
        print_json(result)
        return
    study = studies.comparison
    compared = study.compare(w, silent)  # this comes from the cache
    shown = study.foremost(w, compared)
    above = [
        result["headline"],
        study.result(w, compared, shown, silent),
        *study.warnings(w, compared, shown),
    ]
    below = [studies.fits.split_text(w, silent)]
    for model in compared.models:
        if alpha := studies.fits.alpha_text(model.recipe, model.evaluation):
            below.append(f"“{model.label}” has {alpha}.")
    print(*map(printable, dict.fromkeys(above)), "", sep="\n")
    print_grid(study.scores_grid(w, compared))
    print("", *map(printable, below), sep="\n")


def predict(request: Request, arguments: argparse.Namespace) -> None:
    """Predict the rows of a new table, each with a 90 percent range or a probability, and write them as CSV."""
    _check_csv(arguments.out, request.source, request.new)
    from cycleswap_gui.engine import writing  # late, as above

    frame = results.predictions(request, show_time_left)
    digits = studies.models.predict_new_rows.DIGITS
    files.write(arguments.out, writing.as_csv(frame, silent, digits, for_excel=False))


def leaks(request: Request, arguments: argparse.Namespace) -> None:
    """Look for leaks in every column, and print the findings, the most costly first."""
    w = workspace_of(request, show_time_left)
    if arguments.json:
        print_json({"findings": results.findings(w)})
        return
    findings = studies.detection.findings.of(w, silent)
    for finding in findings:
        scores = "" if finding.is_handled else studies.detection.findings.scores_text(w, finding)
        explanation = " ".join(filter(None, [finding.message, scores, finding.question]))
        print(printable(f"{finding.verdict.upper()} ({finding.candidate.kind}): {explanation}"))
    if not findings:
        print(
            "No check found anything. You should still ask about each column: "
            "would you know its value when the model is used?"
        )


def mark(request: Request, arguments: argparse.Namespace) -> None:
    """Mark a folder or a zip of hand-ins. Write a row per file, or the class list with each student's total."""
    marking = studies.marking
    out = arguments.out
    work = marking.marked_class.lecturers_file(arguments.assignment, silent)
    ending = ".csv"
    if arguments.class_list:
        class_list = marking.class_list.read(arguments.class_list, silent)
        work = replace_at(work, "marking.class_list", class_list)
        work = replace_at(work, "marking.column", arguments.column or "")
        ending = marking.upload.ending_of(class_list)
    elif arguments.column:
        raise UserError("--column needs --class-list.")
    _check_csv(out, arguments.assignment, arguments.class_list, arguments.folder, ending=ending)

    files_read = marking.marked_class.collect(work, arguments.folder, silent, alone=True)
    marked = marking.marked_class.marked(replace_at(work, "marking.hand_ins", files_read), silent)
    book = marking.gradebook.Gradebook(marked, work.grades)
    request.notes.append(book.headline)
    if arguments.class_list:
        content, note = marking.upload.filled(book)
        # The class list has no column for a file's problem, so each becomes a note.
        for entry in marked.entries:
            if problem := book.problem(entry):
                request.notes.append(f"{entry.file.name}: {problem}")
        request.notes.append(note)
    else:
        content = spreadsheet.as_csv(book.table(), encoding="utf-8")
    files.write(out, content)
    if problem_count := len(book.problems().rows):
        request.notes.append(f"{wording.counted(problem_count, 'file has', 'files have')} a problem.")
    if arguments.feedback:
        from cycleswap_gui.export import feedback  # late, as it loads the templates' library

        request.notes.append(feedback.write(book, arguments.feedback, silent))


def export(request: Request, arguments: argparse.Namespace) -> None:
    """Write a report (.html), a notebook (.ipynb) or a Spark job (.py)."""
    w = workspace_of(request, show_time_left)
    note = documents.write(w, arguments.to, silent)
    request.notes.append(note)
