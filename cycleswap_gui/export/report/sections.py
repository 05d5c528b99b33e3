"""The report: the panels that the screen shows, with the student's answers and what reproduces it all."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from dataclasses import replace as with_fields
from datetime import date
from functools import partial
from itertools import groupby

import msgspec
import numpy as np
from markupsafe import Markup
from msgspec.structs import replace

from cycleswap_gui import __version__, studies
from cycleswap_gui.content import catalog
from cycleswap_gui.errors import UserError
from cycleswap_gui.export import versions
from cycleswap_gui.export.report import drawing, templates
from cycleswap_gui.export.rows import HUNT
from cycleswap_gui.panel import Bars, Figure, Grid, Panel, Passage, Passages, Plot, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.studies.by_id import Study
from cycleswap_gui.studies.data import grids, left_out, outline, picture
from cycleswap_gui.workspace import (
    Generated,
    Recipe,
    Selection,
    Workspace,
    learner_of,
    others_of,
    recipes,
)
from cycleswap_gui.workspace.models import LEARNERS, learner_settings
from cycleswap_gui.workspace.settings import Student

EXAMPLE_ROWS, EXAMPLE_COLUMNS, EXAMPLE_LETTERS = 5, 6, 240
MOST_ROWS = 40


@dataclass(frozen=True)
class Section:
    title: str
    panels: list[Panel]


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    sections: list[Section]
    settings: str

    def html(self, image: Callable[[drawing.Drawing], tuple[str, int]] | None = None) -> str:
        """Charts are drawn in the page. For paper, `image` gives each one's address and width instead."""

        def picture(figure: Bars | Plot) -> Markup:
            drawn = drawing.draw(figure)
            return Markup('<img src="{}" width="{}">').format(*image(drawn)) if image else Markup(drawn.svg())

        return templates.render(
            "report.html.j2", report=self, picture=picture, pieces=_pieces, paged=bool(image)
        )


def _pieces(passage: Passage) -> Iterator[tuple[str, bool]]:
    """The text, cut where marking starts and stops."""
    done = 0
    for start, end, _ in sorted(passage.marks):
        yield passage.text[done:start], False
        yield passage.text[max(done, start) : end], True
        done = max(done, end)
    yield passage.text[done:], False


def _for_paper(figure: Figure) -> Figure:
    """A page has no links to click, and no room for a table without end."""
    if not isinstance(figure, Grid):
        return figure
    width, count = len(figure.headers) - bool(len(figure.actions)), len(figure.rows)
    more = f" (the first {MOST_ROWS} of {count:,})" if count > MOST_ROWS else ""
    rows = [row[:width] for row in figure.rows[:MOST_ROWS]]
    return with_fields(figure, title=(figure.title + more).strip(), headers=figure.headers[:width], rows=rows)


def _cut(study: Study) -> Study:
    def cut(w: Workspace, progress: Progress) -> Panel:
        panel = study(w, progress)
        figures = tuple(tuple(map(_for_paper, row)) for row in panel.figures)
        return Panel(panel.headline, figures, panel.note, warning=panel.warning)

    return cut


def _table(
    title: str, headers: tuple[str, ...], rows: list[tuple[str, ...]], **more: object
) -> tuple[Grid, ...]:
    return (Grid(title, headers, rows, **more),) if rows else ()  # type: ignore[arg-type]


def _rows(w: Workspace, progress: Progress) -> Panel:
    panel, table, roles = studies.study_of("data/table")(w, progress), tables.table_of(w, progress), w.roles
    present = {column.name: column for column in table.columns if not column.hidden}
    jobs = {
        "Target": [roles.target],
        "Text": [roles.text],
        "Other columns": roles.others,
        "Group": [roles.group],
        "Time": [roles.time],
        "Archived text": [roles.archived],
    }
    named = [(job, ", ".join(present[n].title for n in names if n in present)) for job, names in jobs.items()]
    shown = [present[n] for n in (roles.target, roles.text, *roles.others) if n in present][:EXAMPLE_COLUMNS]
    first = grids.cells_grid("The first rows", shown, np.arange(min(len(table), EXAMPLE_ROWS)))
    first = with_fields(
        first, rows=[[wording.clipped(c, EXAMPLE_LETTERS) for c in row] for row in first.rows]
    )
    figures = (
        _table("What each column is for", ("Role", "Column"), [row for row in named if row[1]]),
        (first,),
    )
    return with_fields(panel, figures=figures)


def _left_out(w: Workspace, progress: Progress) -> Panel:
    panel = left_out.study(w, progress)
    return with_fields(panel, note="") if panel.figures else Panel("")


def _split(w: Workspace, progress: Progress) -> Panel:
    folds = fits.folds(w, progress)
    sizes: list[tuple[str, ...]] = [
        (str(n), f"{len(f.train):,}", f"{len(f.test):,}") for n, f in enumerate(folds, 1)
    ]
    grid = _table("", ("Fold", "Training rows", "Test rows"), sizes, numeric=frozenset({1, 2}))
    seed = "" if w.split.by == "time" else f" The rows were dealt with seed {w.split.seed}."
    note = f"Words, weights and scaling are learned from training rows only.{seed}"
    return Panel(fits.split_text(w, progress), (grid,) * (len(folds) > 1), note)


def _text_features(recipe: Recipe) -> str:
    options = {
        f"min_df {recipe.min_df:g}": True,
        f"max_df {recipe.max_df:g}": recipe.max_df < 1,
        "no stop words": recipe.stop_words or recipe.own_stop_words.strip(),
        "stemmed": recipe.stem,
        "pairs within sentences": recipe.pairs and recipe.within_sentences,
        "log of counts": recipe.sublinear,
    }
    details = ", ".join(option for option, on in options.items() if on)
    return recipes.describe(recipe) + f" ({details})" * recipe.has_vocabulary


def _learner(w: Workspace, recipe: Recipe, progress: Progress) -> str:
    problem = tables.problem_of(w, progress)
    classes, scale = bool(problem.classes), "log" if recipe.log_target else w.target_scale
    settings = [
        f"{v} trees" if name == "trees" else f"{name} {v:g}"
        for name, v in learner_settings(recipe, classes).items()
    ]
    with suppress(UserError):  # the comparison says why
        settings = (
            [chosen] if (chosen := fits.alpha_text(recipe, fits.tested(w, recipe, progress))) else settings
        )
    scaled = {"log": ["log of the target"], "capped": ["capped target"]}.get(scale, [])
    more = ["balanced classes"] * problem.balances(recipe) if classes else scaled
    return wording.capital(", ".join([LEARNERS[learner_of(recipe, classes)].phrase, *settings, *more]))


def _features(w: Workspace, progress: Progress) -> Panel:
    problem = tables.problem_of(w, progress)
    models: list[tuple[str, ...]] = [
        (
            fits.label(w, recipe),
            ", ".join("log of " * (n in recipe.logged) + problem.table[n].title for n in others_of(w, recipe))
            or "None",
            _text_features(recipe),
            _learner(w, recipe, progress),
        )
        for recipe in w.recipes
    ]
    flags: list[tuple[str, ...]] = [
        (
            flag.name,
            flag.words,
            ("Pattern" if flag.pattern else "Words") + ", unless negated" * flag.skip_negated,
        )
        for flag in dict.fromkeys(flag for recipe in w.recipes for flag in recipe.used_flags)
    ]
    edits: list[tuple[str, ...]] = [
        (word, "removed" if rating is None else wording.number(rating, 1, signed=True))
        for word, rating in w.lexicon.edits
    ]
    tones = ["leak" if fits.leaks(w, recipe) else None for recipe in w.recipes]
    return Panel(
        "",
        (
            _table("", ("Model", "Other columns", "From the text", "Learner"), models, tones=tones),
            _table("Keyword flags", ("Flag", "Looks for", "As"), flags),
            tuple(map(_for_paper, _table("Changes to the lexicon", ("Word", "Rating"), edits))),
        ),
    )


def _comparison(w: Workspace, progress: Progress) -> Panel:
    """Only what the model learned is cut short, so that no model drops out of the scores."""
    panel = studies.finished("models/compare", w, progress)
    *whole, learned = (figure for row in panel.figures for figure in row)
    return with_fields(panel, figures=((*whole, _for_paper(learned)),))


def _findings(w: Workspace, progress: Progress) -> Panel:
    if studies.marks.is_hidden(w):
        return Panel("The findings are hidden until the hunt has an answer.")
    return studies.leakage.findings.for_report(w, progress)


def _answers(w: Workspace, _progress: Progress) -> Panel:
    marked = [answer.right for answer in w.answers if answer.right is not None]
    verdicts = {True: "Right", False: "Wrong", None: ""}
    grids = tuple(
        _table(
            lesson, ("Question", "Answer", ""), [(a.question, a.answer, verdicts[a.right]) for a in answers]
        )
        for lesson, answers in groupby(w.answers, lambda answer: answer.lesson_title)
    )
    score = f" Marked right: {sum(marked)} of {len(marked)}." if marked else ""
    return Panel(f"{wording.counted(len(w.answers), 'question')} answered.{score}", grids)


def _notes(w: Workspace, _progress: Progress) -> Panel:
    return Panel("", ((Passages("", (Passage("", w.notes.strip()),)),),))


def _reproduce(w: Workspace, _progress: Progress) -> Panel:
    source = w.source
    if isinstance(source, Generated):
        rules = {rule.key: rule.label for rule in catalog.card(source.dataset).rules}
        facts: list[tuple[str, ...]] = [
            ("Data", f"built-in “{source.dataset}”, {source.rows:,} rows, seed {source.seed}"),
            *((rules[key], f"{value:g}") for key, value in source.rules),
        ]
    else:
        sample = f", a sample of {source.sample:,} with seed {source.seed}" if source.sample else ""
        facts = [
            (
                "Data",
                f"“{source.name}”, {source.cells.sampled_from or len(source.cells.lines):,} rows{sample}",
            )
        ]
    parts = "a held-out quarter" if w.split.folds == 1 else f"{w.split.folds} folds"
    facts += [
        ("Split", f"{' and '.join(w.split.apart) or w.split.by}, {parts}, seed {w.split.seed}"),
        ("Scaling", w.scaling),
        *(("Leak fix", f"{fix.action}: {fix.column}") for fix in w.leakage.all_fixes),
        ("CycleSwap", __version__),
        *versions.libraries(),
    ]
    return Panel("", (_table("", ("Setting or version", "Value"), facts),))


def build(w: Workspace, progress: Progress) -> Report:
    with suppress(UserError):  # each section says for itself what is wrong
        studies.marks.prepare(w, progress)
    """A part that cannot be worked out says why, and the rest is still written. The truth stays hidden."""
    w = replace(w, reveal=False, looking=Selection(model=w.looking.model))
    parts: dict[str, list[Study]] = {
        "Data": [_rows, partial(picture.study, on_paper=True), _cut(_left_out)],
        "Split": [_split],
        "Features": [_features],
        "Comparison": [_comparison],
        "Leak findings": [_cut(_findings)],
        "Answers": [_answers] * bool(w.answers),
        "Notes": [_notes] * bool(w.notes.strip()),
        "Settings and versions": [_reproduce],
    }
    sections = []
    for title, wanted in parts.items():
        panels: list[Panel] = []
        for study in wanted:
            try:
                panels.append(study(w, progress))
            except UserError as error:
                if all(panel.warning != str(error) for panel in panels):
                    panels.append(Panel("", warning=str(error)))
        sections += [Section(title, panels)] * bool(panels)
    settings = workspace_file.encode_settings(replace(w, answers=(), notes="", student=Student()))
    return Report(
        outline.outline(w, progress).title,
        f"A CycleSwap report, written on {date.today().isoformat()}." + f" {HUNT}" * bool(w.leakage.hunt),
        sections,
        msgspec.json.format(settings, indent=0).decode(),
    )
