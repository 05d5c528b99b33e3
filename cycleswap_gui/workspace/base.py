"""What every group of settings is built from."""

from typing import Annotated

from msgspec import Meta, Struct

from cycleswap_gui import limits

Seed = Annotated[int, Meta(ge=0, le=limits.SEED)]


class Frozen(Struct, frozen=True, forbid_unknown_fields=True):
    """A group of settings that never changes. Reading one from a file refuses any key that it does not have."""
