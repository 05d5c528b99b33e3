"""The model that prices a bicycle described in a student's own words.

The lecture's models know only the lecture's few sentences. This one learns from the same market with about 3,000
different descriptions, and is ridge on Meaning and TF-IDF of word pairs together. The descriptions are model-written
and model-labelled, and many have a negation or a contrast.
"""

from msgspec.structs import replace

from cycleswap_gui.content import catalog
from cycleswap_gui.panel import tr
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits
from cycleswap_gui.studies.prediction import predicting
from cycleswap_gui.studies.prediction.predicting import Predictor
from cycleswap_gui.workspace import Generated, Workspace

LABEL = tr("sellers_meaning")


def applies(w: Workspace) -> bool:
    """Return whether the task is a bicycle's price from its description, on one of the built-in markets."""
    if not isinstance(w.source, Generated) or w.source.dataset not in (catalog.LECTURE, catalog.SELLERS):
        return False
    usual = catalog.lecture().roles
    return (w.roles.task, w.roles.text, w.roles.target) == (usual.task, usual.text, usual.target)


def predictor(w: Workspace, progress: Progress) -> Predictor:
    """Return the model, fitted on a market with the rules of `w`, such as its noise, and with the same other columns.

    It learns from all rows. Its ranges come from a model that saw two thirds of them, so they are a little wide.
    """
    assert isinstance(w.source, Generated)
    preset = catalog.card(catalog.DESCRIPTIONS).preset
    others = tuple(name for name in preset.roles.others if name in w.roles.others)
    market = replace(
        preset,
        source=replace(preset.source, rules=w.source.rules),
        roles=replace(preset.roles, others=others),
    )
    recipe = market.recipes[-1]
    model = fits.fitted(market, recipe, progress, all_rows=True)
    return predicting.with_ranges(model, fits.tested(market, recipe, progress), None, progress)
