"""The templates in resources/templates. What is put into one is escaped for its language."""

from typing import Any

import jinja2

from cycleswap_gui import assets
from cycleswap_gui.export.source import written


def render(name: str, **values: Any) -> str:
    """In markup a text is escaped. In Python it becomes a literal, unless it is `Code`."""
    is_python = name.endswith(".py.j2")
    environment = jinja2.Environment(
        autoescape=not is_python,
        finalize=written if is_python else None,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.from_string(assets.resource(f"templates/{name}").read_text("utf-8")).render(values)
