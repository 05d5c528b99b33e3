"""The one look-up of files that ship with the app, in a checkout, a wheel or a bundle."""

from importlib.resources import files
from importlib.resources.abc import Traversable

CHINESE_FONTS = ("Microsoft YaHei", "PingFang SC", "Noto Sans CJK SC")
"""Those of Windows, macOS and Linux. The app's own font has no Chinese, and the system's choice is often Japanese."""


def data(name: str) -> Traversable:
    return files("cycleswap_gui.data") / name


def resource(name: str) -> Traversable:
    return files("cycleswap_gui.resources") / name
