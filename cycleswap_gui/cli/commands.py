"""The commands: each prints or writes a result of `cycleswap_gui.commands`."""

import argparse
from codecs import BOM_UTF8
from pathlib import Path

from msgspec.structs import replace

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


def _check_csv(out: Path, *inputs: Path | None, ending: str = ".csv") -> None:
    if out.suffix.lower() not in (".csv", ".txt", "", ending):
        raise UserError(f"“{out.name}” would contain plain CSV.", "End its name with .csv.")
    if any(each and each.exists() and out.exists() and each.samefile(out) for each in inputs):
        raise UserError(f"“{out.name}” is a table that is being read.", "Choose another name for --out.")


def generate(request: Request, arguments: argparse.Namespace) -> None:
    """Write a built-in data set as CSV, without its hidden truth."""
    _check_csv(arguments.out)
    from cycleswap_gui.engine import writing  # late, so that --help needs no pandas

    content = writing.as_csv(results.generated(request), silent, digits=15, for_excel=False)
    files.write(
        arguments.out, content if content.isascii() else BOM_UTF8 + content
    )  # students open it in Excel


def score(request: Request, arguments: argparse.Namespace) -> None:
    """Score a text, or a column of a table, with VADER."""
    if (arguments.say is None) == (request.source is None):
        raise UserError("Give either --say TEXT or FILE --text COLUMN.")
    texts = results.texts_of_table(request) if request.source else results.typed([arguments.say])
    scores = results.scores(texts)
    if arguments.json:
        print_json({"scores": scores})
        return
    rows = [
        (*(f"{each[key]:.4f}" for key in results.SCORES), wording.clipped(text, 60))
        for each, text in zip(scores, texts, strict=True)
    ]
    print_grid(Grid("", (*results.SCORES, "text"), rows, frozenset(range(4))))


def compare(request: Request, arguments: argparse.Namespace) -> None:
    """Fit the comparison's models on one split, and print their scores."""
    w, study = workspace_of(request, show_time_left), studies.comparison
    result = results.comparison(w, request)
    if arguments.json:
        print_json(result)
        return
    compared = study.compare(w, silent)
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

    frame, digits = results.predictions(request, show_time_left), studies.models.predict_new_rows.DIGITS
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
        said = " ".join(filter(None, [finding.message, scores, finding.question]))
        print(printable(f"{finding.verdict.upper()} ({finding.candidate.kind}): {said}"))
    if not findings:
        print(
            "No check found anything. You should still ask about each column: "
            "would you know its value when the model is used?"
        )


def mark(request: Request, arguments: argparse.Namespace) -> None:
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
    request.notes.append(book.headline)
    if arguments.class_list:
        content, note = marking.upload.filled(book)
        # The list has no place for these.
        problems = [f"{entry.file.name}: {said}" for entry in marked.entries if (said := book.problem(entry))]
        request.notes += [*problems, note]
    else:
        content = spreadsheet.as_csv(book.table(), encoding="utf-8")
    files.write(out, content)
    if troubled := len(book.problems().rows):
        request.notes.append(f"{wording.counted(troubled, 'file has', 'files have')} a problem.")
    if arguments.feedback:
        from cycleswap_gui.export import feedback  # late, as it loads the templates' library

        request.notes.append(feedback.write(book, arguments.feedback, silent))


def export(request: Request, arguments: argparse.Namespace) -> None:
    """Write a report (.html), a notebook (.ipynb) or a Spark job (.py)."""
    request.notes.append(documents.write(workspace_of(request, show_time_left), arguments.to, silent))
