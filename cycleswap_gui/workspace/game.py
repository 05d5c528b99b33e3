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
    page: Page = "round"
    listing: int = -1
    """Of the page's listings, the one to look at closely; -1 is none."""
    model: int = -1
    """The model to show beside the lecture's bag of words; -1 is the last."""


class Round(Frozen, frozen=True):
    """A bike's number settles all its facts. Once the models have guessed, the text stays as it is."""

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
        """Each student's rounds that are not hidden."""
        kept = (tuple(each for each in rounds if each not in self.hidden) for rounds in self.students)
        return tuple(filter(None, kept))

    def hiding(self, listing: Round) -> "Pool":
        return Pool(self.students, self.left_out, (*self.hidden, listing))


class Game(Frozen, frozen=True):
    rounds: tuple[Round, ...] = ()
    pool: Pool | None = None

    @property
    def played(self) -> tuple[Round, ...]:
        return tuple(each for each in self.rounds if each.guessed)

    @property
    def writing(self) -> bool:
        return bool(self.rounds) and not self.rounds[-1].guessed

    @property
    def pages(self) -> list[Page]:
        has: dict[Page, object] = {"round": True, "mine": self.played, "class": self.pool}
        return [page for page in has if has[page]]

    def page(self, looking: GameSelection) -> Page:
        return looking.page if looking.page in self.pages else "round"

    def pooled(self, pool: Pool) -> "Game":
        """With newly collected listings. Those that were hidden stay hidden."""
        return Game(self.rounds, Pool(pool.students, pool.left_out, self.pool.hidden if self.pool else ()))

    def dealt(self) -> "Game":
        """With one more bike. The first is very good or very bad, since there the words matter most."""
        turn = self.rounds[-1].bike + 1 if self.rounds else secrets.randbelow(2)
        bike = len(TURNS) * secrets.randbelow(limits.SEED // len(TURNS)) + turn % len(TURNS)
        return Game((*self.rounds, Round(bike)), self.pool)
