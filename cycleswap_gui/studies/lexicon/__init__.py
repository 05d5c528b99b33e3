"""The Lexicon tab's studies."""

from typing import TYPE_CHECKING

from cycleswap_gui import lazy

if TYPE_CHECKING:
    from cycleswap_gui.studies.lexicon import (
        describe_this_bike,
        predict_from_it,
        scores,
        try_a_text,
        word_list,
    )

__getattr__ = lazy.modules_of(__name__)
