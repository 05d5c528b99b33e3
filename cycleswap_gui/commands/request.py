"""What a command or a function of the API was asked to do."""

from pathlib import Path
from typing import Any, Literal

import msgspec

from cycleswap_gui.errors import UserError
from cycleswap_gui.workspace import DecimalMark


class Request(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """The options of docs/cli.md. None means that one was not given."""

    source: Any = None
    """A path or a DataFrame. Without one, the data is built in."""
    dataset: str | None = None
    rows: int | None = None
    seed: int | None = None

    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    decimal: DecimalMark | None = None
    dates: Literal["day-first", "month-first"] | None = None
    no_repair: bool | None = None

    target: str | None = None
    text: list[str] | None = None
    others: list[str] | str | None = None
    """Names, or one text with commas between them."""
    group: str | None = None
    time: str | None = None
    cut: float | None = None
    classes: bool | None = None
    number: bool | None = None
    sample: int | None = None
    untuned: bool | None = None

    folds: int | None = None
    test_share: float | None = None
    where: list[str] | None = None
    metric: str | None = None
    target_scale: Literal["log", "capped"] | None = None
    meaning: bool | None = None
    meaning_folder: str | None = None
    search: bool | None = None

    new: Any = None
    """The rows to predict: a path or a DataFrame."""
    model: str | None = None

    notes: list[str] = []
    """No option, but what the user should know afterwards, such as rows that were left out."""

    @classmethod
    def of(cls, options: dict[str, Any]) -> "Request":
        """Checks each option's name and type. A switch that is off counts as not given."""
        given = {name: value for name, value in options.items() if value is not False}
        for name in ("source", "new"):
            if isinstance(given.get(name), str):
                given[name] = Path(given[name])
        try:
            return msgspec.convert(given, cls)
        except msgspec.ValidationError as error:
            problem = str(error).replace("Object contains unknown field", "There is no option")
            raise UserError(
                f"{problem.replace('`$.', '`')}.", "The options are those of cycleswap-cli."
            ) from error
