"""What a command or a function of the API was asked to do."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import msgspec

from cycleswap_gui.errors import UserError
from cycleswap_gui.workspace import DecimalMark


class Request(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """The options of one command, which `cli/options.py` explains. None means that one was not given."""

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
    """The option --with: names, or one text with commas between them."""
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
    """Not an option. The command adds what the user should know afterwards, such as rows that were left out."""

    @classmethod
    def of(cls, options: dict[str, Any]) -> "Request":
        """Make a request from options by name. A wrong name or type raises a `UserError`.

        A switch that is off counts as not given.
        """
        given = {name: value for name, value in options.items() if value is not False}
        for name in ("source", "new"):
            if isinstance(given.get(name), str):
                given[name] = Path(given[name])
        try:
            return msgspec.convert(given, cls)
        except msgspec.ValidationError as error:
            # msgspec speaks of fields, and writes the option `rows` as `$.rows`.
            problem = (
                str(error).replace("Object contains unknown field", "There is no option").replace("`$.", "`")
            )
            raise UserError(f"{problem}.", "The options are those of cycleswap-cli.") from error

    def whole_number(self, option: str, low: int, high: int, default: int) -> int:
        """Return an option's number, or `default` if it was not given. Outside `low` to `high`, it is an error."""
        value: int | None = getattr(self, option)
        if value is None:
            return default
        if not low <= value <= high:
            raise UserError(
                f"{_as_typed(option)} cannot be {value:,}.", f"Give a number from {low:,} to {high:,}."
            )
        return value

    def refuse(self, options: Sequence[str], why: str) -> None:
        """Raise a `UserError` if any of these options was given. `why` follows its name, as in "is for a table"."""
        for option in options:
            if getattr(self, option) is not None:
                raise UserError(f"{_as_typed(option)} {why}.", "Leave it out.")


def _as_typed(option: str) -> str:
    """Return a field of `Request` as the option that is typed on the command line, such as --test-share."""
    return "--with" if option == "others" else f"--{option.replace('_', '-')}"
