"""One picture of the target."""

from cycleswap_gui.ui.tabs.data.base import DataView


class PictureView(DataView):
    pass
