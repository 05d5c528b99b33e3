"""A game: describe a bike, and see what each model makes of your words."""

from collections.abc import Callable, Hashable
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace
from PySide6.QtGui import QResizeEvent

from cycleswap_gui import limits, studies
from cycleswap_gui.panel import Panel, tr
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage.workspace_file import SUFFIX
from cycleswap_gui.ui import dialogs, theme
from cycleswap_gui.ui.core.runner import URGENT, Request
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.figures.bike import BikePicture
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.text import Label
from cycleswap_gui.ui.widgets.typed import TYPED, TypedBox
from cycleswap_gui.workspace import Workspace, replace_at
from cycleswap_gui.workspace.game import GameSelection, Page, Pool

T = TypeVar("T")
MOST_LISTED = 20
"""Of the files that were left out of the class's listings."""
SMALL_PX = 140
LARGE_PX = 420
HEIGHT_PER_WIDTH = 0.22
"""The large picture is at most this share of the view's width high, which leaves room for the facts beside it."""
THE_REST_PX = 410
"""The height of all that stands above and below the large picture."""


def _on_page(w: Workspace, page: Page) -> Workspace:
    return replace_at(w, "looking.game", GameSelection(page))


def _page(w: Workspace) -> Page:
    return w.game.page(w.looking.game)


def _is_writing(w: Workspace) -> bool:
    """Return whether the student is writing a listing, and can see it."""
    return w.game.writing and _page(w) == "round"


def _with_last_round(w: Workspace, **fields: object) -> Workspace:
    return replace_at(w, "game.rounds", (*w.game.rounds[:-1], replace(w.game.rounds[-1], **fields)))


def _with_listing(w: Workspace, text: str) -> Workspace:
    """The listing is also the typed text, so that the other views can explain it."""
    return TYPED.put(_with_last_round(w, text=text), text)


def _pooled_listings(w: Workspace) -> int:
    return sum(map(len, w.game.pool.shown)) if w.game.pool else 0


@reports_errors
class DescribeThisBikeView(View):
    """Plays the rounds, and shows the student's earlier listings or those of a whole class."""

    def build(self) -> None:
        self._models_requested = False
        self._add_round()
        self._add_pages(self.controls)
        self._add_class_controls(self.controls.group(when=lambda w: _page(w) == "class"))
        self._add_lecturer_controls(self.controls.more("for_the_lecturer"))

    def _add_round(self) -> None:
        """Add the bike with its facts, the box for the listing, and the button for the round's next step."""
        writing = self.top.group(when=_is_writing)
        dealt = writing.row()
        self.large = dealt.add(BikePicture())
        self.facts = dealt.add(Label(style="headline"))
        dealt.box.setSpacing(20)
        listing = Setting(lambda w: w.game.rounds[-1].text, _with_listing)
        self.box = writing.define(lambda form: TypedBox(form, listing))

        buttons = self.top.row(when=lambda w: _page(w) == "round")
        buttons.edit(
            "let_the_models_guess",
            lambda w: _with_last_round(w, guessed=True),
            "primary",
            when=_is_writing,
            enabled=lambda w: w.game.rounds[-1].text.strip(),
        )
        buttons.button("get_a_bike", self.deal, "primary", when=lambda w: not w.game.writing)
        buttons.box.addStretch(1)

    def _add_pages(self, form: Form) -> None:
        """Add the choice of the page, and the small picture of the bike that the figures are about."""
        form.choice(
            "game_page",
            Setting(_page, _on_page),
            lambda w, _: [(page, tr(f"page_{page}", "controls")) for page in w.game.pages],
            when=lambda w: len(w.game.pages) > 1,
        )
        form.edit(
            "back_to_all_listings",
            lambda w: _on_page(w, _page(w)),
            "link",
            when=lambda w: _page(w) != "round" and w.looking.game.listing >= 0,
        )
        self.small = form.add(BikePicture())
        self.small.hide()

    def _add_class_controls(self, pooled: Form) -> None:
        """Add what can be done with the listings that were collected from the class."""
        pooled.button(
            "open_as_a_table", self._open_table, enabled=lambda w: _pooled_listings(w) >= limits.FEWEST_ROWS
        )
        pooled.text(
            f"A table needs at least {limits.FEWEST_ROWS} listings.",
            when=lambda w: _pooled_listings(w) < limits.FEWEST_ROWS,
        )
        pooled.edit(
            "show_hidden_listings",
            lambda w: replace_at(w, "game.pool.hidden", ()),
            "link",
            when=lambda w: w.game.pool and w.game.pool.hidden,
        )
        pooled.edit("remove_the_class", lambda w: replace_at(w, "game.pool", None), "link")

    def _add_lecturer_controls(self, lecturer: Form) -> None:
        """Add the ways to collect the class's listings."""
        lecturer.text("Collect the listings from the workspaces that your students saved.")
        lecturer.button(
            "pool_a_folder",
            lambda: dialogs.ask_for_folder(self, "Choose the class's folder", lambda at: self._pool([at])),
        )
        lecturer.button(
            "pool_files",
            lambda: dialogs.ask_for_files(self, "Choose the class's files", "Workspaces", SUFFIX, self._pool),
        )
        lecturer.button(
            "list_files_left_out", self._list_left_out, when=lambda w: w.game.pool and w.game.pool.left_out
        )

    def _list_left_out(self) -> None:
        """List the files that gave no listing. Their names can tell who the students are, so it asks first."""
        pool = self.document.workspace.game.pool
        assert pool
        lines = [f"{name}: {why}" for name, why in pool.left_out[:MOST_LISTED]]
        if more := len(pool.left_out) - len(lines):
            lines.append(f"And {more:,} more.")
        show = ("Show the names", lambda: dialogs.ask(self, "\n".join(lines), leave="Close"))
        dialogs.ask(
            self,
            "File names can contain students' names and IDs. Make sure that the class cannot see this screen.",
            show,
        )

    def deal(self) -> None:
        """Start a round with a new bike."""
        w = self.document.workspace
        self.document.edit("getting a bike", _on_page(replace(w, game=w.game.dealt()), "round"))
        self.box.setFocus()

    def _run(self, work: Callable[[Progress], T], done: Callable[[T], None]) -> None:
        """Do the work on a worker, before any that waits, and give its result to `done`."""
        self.services.runner.submit(
            Request((self, "class"), work, done, self.services.report, priority=URGENT)
        )

    def _pool(self, chosen: list[Path]) -> None:
        """Collect the listings from these files and folders, and show them."""

        def show(pool: Pool) -> None:
            w = replace(self.document.workspace, game=self.document.workspace.game.pooled(pool))
            self.document.edit("collecting the class's listings", _on_page(w, "class"))

        self._run(lambda progress: studies.prediction.game.pooled(chosen, progress), show)

    def _open_table(self) -> None:
        """Start a new document, with the class's listings as its table."""
        if pool := self.document.workspace.game.pool:
            self._run(
                lambda progress: studies.prediction.game.as_table(pool, progress),
                self.services.start_document,
            )

    def choose(self, key: Hashable) -> None:
        assert isinstance(key, tuple)
        field, value = key
        self.document.look("game", **{field: value})

    def drawn(self, panel: Panel) -> None:
        assert isinstance(panel, studies.lexicon.describe_this_bike.GamePanel)
        writing = _is_writing(self.document.workspace)
        self.small.setVisible(panel.bike is not None and not writing)
        self.facts.setText(panel.facts)
        for picture in (self.small, self.large):
            picture.draw(panel.bike)
        self._size_pictures()
        if writing and not self._models_requested:  # the models are fitted while the student writes
            self._models_requested = True
            self.services.runner.prepare((self, "warm-up"), lambda p: studies.prediction.game.players(p))

    def _size_pictures(self) -> None:
        """Make the large picture as high as the window allows."""
        self.small.set_height(theme.px(SMALL_PX))
        room = max(theme.px(SMALL_PX), self.height() - theme.px(THE_REST_PX))
        self.large.set_height(min(theme.px(LARGE_PX), room, round(HEIGHT_PER_WIDTH * self.width())))

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._size_pictures()
