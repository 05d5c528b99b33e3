"""The rounds of "Describe this bike", and the listings that a lecturer has pooled."""

import secrets
from typing import Annotated, Literal

from msgspec import Meta

from cycleswap_gui import limits
from cycleswap_gui.workspace.base import Frozen, Seed

TURNS = ("poor", "excellent", "fair", "good")
"""The conditions, in the order in which they are dealt. A bike's number, modulo four, is its place here."""


Page = Literal["round", "mine", "class"]


class GameSelection(Frozen, frozen=True):
    """What is only selected on screen."""

    page: Page = "round"
    listing: int = -1
    """Of the page's listings, the one to look at closely; -1 is none."""
    model: int = -1
    """The model to show beside the lecture's bag of words; -1 is the last."""


class Round(Frozen, frozen=True):
    """One bike, and the listing that the student wrote for it.

    The bike's number decides all its facts. Once the models have `guessed` the price, the text stays as it is.
    """

    bike: Seed
    text: Annotated[str, Meta(max_length=limits.TYPED_CHARACTERS)] = ""
    guessed: bool = False


class Pool(Frozen, frozen=True):
    """Each student's rounds, with no name, and each file that was left out, with the reason."""

    students: tuple[tuple[Round, ...], ...] = ()
    left_out: tuple[tuple[str, str], ...] = ()
    hidden: tuple[Round, ...] = ()
    """Listings that the lecturer does not want shown."""

    @property
    def shown(self) -> tuple[tuple[Round, ...], ...]:
        """Each student's rounds that are not hidden. A student with none is left out."""
        kept = (
            tuple(listing for listing in rounds if listing not in self.hidden) for rounds in self.students
        )
        return tuple(rounds for rounds in kept if rounds)

    def hiding(self, listing: Round) -> "Pool":
        """A copy in which this listing is hidden too."""
        return Pool(self.students, self.left_out, (*self.hidden, listing))


class Game(Frozen, frozen=True):
    """The user's own rounds and, in a lecturer's file, the class's listings."""

    rounds: tuple[Round, ...] = ()
    pool: Pool | None = None

    @property
    def played(self) -> tuple[Round, ...]:
        """The rounds in which the models have guessed."""
        return tuple(listing for listing in self.rounds if listing.guessed)

    @property
    def writing(self) -> bool:
        """Is a listing being written?"""
        return bool(self.rounds) and not self.rounds[-1].guessed

    @property
    def pages(self) -> list[Page]:
        """The pages that have something to show."""
        pages: list[Page] = ["round"]
        if self.played:
            pages.append("mine")
        if self.pool:
            pages.append("class")
        return pages

    def page(self, looking: GameSelection) -> Page:
        """The page to show: the selected one, if it has something to show."""
        return looking.page if looking.page in self.pages else "round"

    def pooled(self, pool: Pool) -> "Game":
        """A copy with newly collected listings. Those that were hidden stay hidden."""
        hidden = self.pool.hidden if self.pool else ()
        return Game(self.rounds, Pool(pool.students, pool.left_out, hidden))

    def dealt(self) -> "Game":
        """A copy with one more bike, chosen at random among those in the next condition of `TURNS`.

        The first bike is poor or excellent, since there the words matter most.
        """
        turn = self.rounds[-1].bike + 1 if self.rounds else secrets.randbelow(2)
        bike = len(TURNS) * secrets.randbelow(limits.SEED // len(TURNS)) + turn % len(TURNS)
        return Game((*self.rounds, Round(bike)), self.pool)
