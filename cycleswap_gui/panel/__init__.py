"""What a study returns, and the one way to write numbers, labels and spreadsheet cells."""

from cycleswap_gui.panel.figures import (
    Action,
    Bar,
    Bars,
    Claim,
    Evidence,
    Figure,
    Grid,
    Heatmap,
    Lazy,
    Marker,
    Panel,
    Passage,
    Passages,
    Plot,
    Series,
    Tone,
)
from cycleswap_gui.panel.labels import tr, trs
