"""The views. "models/compare" is the class `CompareView` in `models/compare.py`, loaded when it is first shown."""

from importlib import import_module

from cycleswap_gui.ui.view import Services, View


def make_view(id: str, services: Services) -> View:
    tab, name = id.split("/")
    module = import_module(f"{__name__}.{tab}.{name}")
    return getattr(module, f"{name.title().replace('_', '')}View")(services, id)
