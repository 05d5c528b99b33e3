"""The Data tab."""

from cycleswap_gui.ui.tabs.data.views import LeftOutView, PictureView, TableView

VIEWS = (TableView, PictureView, LeftOutView)
