"""Notices for the Rust crates that are compiled into a wheel, from the wheel's own list of them (a CycloneDX file)."""

import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from project import ROOT

STANDARD_TEXTS = ROOT / "scripts" / "notices" / "standard"
"""A licence's text, under its SPDX name."""
INTRODUCTION = """This library contains these Rust crates, unchanged. Each is copyright its authors.
Where a crate offers a choice of licences, the one that is used here follows it. Their texts are at the end."""


def notice(lists: Iterable[Path]) -> str:
    """Each crate with its authors, source and licences, and then those licences. Empty if there is no crate."""
    crates = [
        component
        for path in lists
        for component in json.loads(path.read_bytes()).get("components", [])
        if component.get("purl", "").startswith("pkg:cargo/") and component.get("scope") != "excluded"
    ]
    if not crates:
        return ""
    used = sorted({name for crate in crates for name in _licences_of(crate)})
    texts = [f"==== {name} ====\n\n{(STANDARD_TEXTS / f'{name}.txt').read_text('utf-8')}" for name in used]
    return "\n\n".join([INTRODUCTION, *map(_entry, crates), *texts])


def _entry(crate: dict[str, Any]) -> str:
    """Return one crate's name, authors, source and licences."""
    authors = crate.get("author") or f"the authors of {crate['name']}"
    lines = [f"{crate['name']} {crate['version']}", f"  Copyright (c) {authors}"]
    lines += [
        f"  Source: {link['url']}" for link in crate.get("externalReferences", []) if link["type"] == "vcs"
    ]
    lines.append(f"  Licence: {' and '.join(_licences_of(crate))}")
    return "\n".join(lines)


def _licences_of(crate: dict[str, Any]) -> list[str]:
    """The licences that apply. Of "(MIT OR Apache-2.0) AND Unicode-3.0", they are Apache-2.0 and Unicode-3.0.

    Of a choice we take the first in the alphabet whose text we have. That prefers Apache, which needs no copyright line.
    """
    expression = " AND ".join(each.get("expression") or each["license"]["id"] for each in crate["licenses"])
    chosen = []
    for choice in expression.split(" AND "):
        names = sorted(re.split(r"\s+OR\s+", choice.strip("() ")))
        known = [name for name in names if (STANDARD_TEXTS / f"{name}.txt").exists()]
        if not known:
            sys.exit(f"The crate {crate['name']} is under {choice}. Add that text to {STANDARD_TEXTS}.")
        chosen.append(known[0])
    return chosen
