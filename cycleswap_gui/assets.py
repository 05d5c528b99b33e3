"""The one look-up of files that ship with the app, in a checkout, a wheel or a bundle."""

from importlib.resources import files
from importlib.resources.abc import Traversable


def data(name: str) -> Traversable:
    return files("cycleswap_gui.data") / name


def resource(name: str) -> Traversable:
    return files("cycleswap_gui.resources") / name
