"""The report's templates, in resources/templates. What is put into one is escaped."""

from typing import Any

import jinja2

from cycleswap_gui import assets


def render(name: str, **values: Any) -> str:
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.from_string(assets.resource(f"templates/{name}").read_text("utf-8")).render(values)
