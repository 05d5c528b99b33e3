"""The views. "models/compare" is the class `CompareView` in `models/compare.py`, loaded when it is first shown."""

from importlib import import_module

from cycleswap_gui.content import views
from cycleswap_gui.ui.view import Services, View


def make_view(id: str, services: Services) -> View:
    """With the part `id` selected."""
    tab, name = views.file_of(views.VIEW_OF[id]).split("/")
    module = import_module(f"{__name__}.{tab}.{name}")
    return getattr(module, f"{name.title().replace('_', '')}View")(services, id)
