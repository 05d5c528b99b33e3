"""The rows that the models do not use."""

from cycleswap_gui.ui.tabs.data.base import DataView


class LeftOutView(DataView):
    pass
