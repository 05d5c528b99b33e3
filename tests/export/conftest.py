"""Tables and workspaces that every export is tried on."""

import csv
import io
import json
import random

import pytest
from msgspec.structs import replace

from cycleswap_gui import studies
from cycleswap_gui.content import catalog
from cycleswap_gui.progress import silent
from cycleswap_gui.workspace import Flag, Recipe, replace_at

TRAPS = (
    'say "hi"',
    "it's",
    "back\\slash\\",
    "<script>alert(1)</script>",
    "=1+1",
    "'''\"\"\"",
    "a`b.c",
    "{{ 7*7 }}",
)
GOOD = (
    "The bike is great.",
    "Lovely frame, no rust at all!",
    "It doesn’t disappoint…",
    "Serviced by Dr. Lee. Superb",
)
BAD = (
    "Some rust on the chain.",
    "The brakes are not good.",
    "“Terrible” scratches, but cheap",
    "Scratched. Awful!",
)
FILLER = ("Collect it on Monday.", "Blue paint", "None", "Café pick-up only.\n\nCall first")
CHINESE = (
    "这辆车很好。",
    "没有生锈，状态不错！",
    "有点生锈 rust 車架很乾淨",
    "रंग अच्छा है, İyi iyi",
    "สีสวยดี cafe\u0301",
)


def _records(count, chinese):
    rng = random.Random(5)
    for _ in range(count):
        good, bad, size = rng.randint(0, 2), rng.randint(0, 2), rng.uniform(1, 900)
        words = [*rng.sample(GOOD, good), *rng.sample(BAD, bad), *rng.sample(FILLER + CHINESE * chinese, 1)]
        rng.shuffle(words)
        price = 300 + 40 * good - 50 * bad + size / 9 + rng.gauss(0, 15)
        yield {
            "review": " ".join(words) if rng.random() > 0.03 else "",
            "price": round(price, 2) if rng.random() > 0.02 else "",
            "size": round(size, 3) if rng.random() > 0.1 else "",
            "colour": rng.choice(["red", "None", "blue", "", "007"]),
            "seller": f"s{rng.randint(1, 25)}",
            "day": f"2021-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}" if rng.random() > 0.03 else "",
            "grade": "low" if price < 310 else "middle" if price < 370 else "high",
        }


def _opened(content, name, **roles):
    w = studies.data.opening.open_table(content, None, silent).workspace
    return replace(w, source=replace(w.source, name=name), roles=type(w.roles)(**roles))


@pytest.fixture(scope="session")
def messy():
    """An opened table with gaps, dates, curly quotes and blank texts, and with Chinese if asked."""

    def messy(chinese=False, target="price", **roles):
        text = io.StringIO()
        records = list(_records(240, chinese))
        writer = csv.DictWriter(text, list(records[0]))
        writer.writeheader()
        writer.writerows(records)
        roles = {"others": ("size", "colour", "day"), "group": "seller", "time": "day"} | roles
        return _opened(text.getvalue().encode(), "bikes.csv", text="review", target=target, **roles)

    return messy


@pytest.fixture(scope="session")
def traps():
    return TRAPS


@pytest.fixture(scope="session")
def hostile():
    """Every name, class, text and pattern holds what could end a string, start a tag or run as a formula."""
    text, target, number, category = names = [" ".join(TRAPS[n:] + TRAPS[:n]) for n in (4, 3, 2, 0)]
    lines = []
    for n, record in enumerate(_records(160, False)):
        label = TRAPS[3] if record["grade"] == "low" else TRAPS[4] + TRAPS[2]
        values = (f"{TRAPS[n % 8]} {record['review']}", label, n % 7, TRAPS[n % 5])
        lines.append(json.dumps(dict(zip(names, values, strict=True))))
    w = _opened(
        "\n".join(lines).encode(),
        TRAPS[3],
        text=text,
        target=target,
        others=(number, category),
        task="classes",
    )
    flags = (
        Flag(text, r"""\\slash\\|"hi"|it's|<script>""", pattern=True),
        Flag(TRAPS[3], '=1+1, say "hi", back\\'),
    )
    recipe = Recipe(
        "\n".join(TRAPS),
        sentiment=True,
        keywords=True,
        flags=flags,
        counts=True,
        own_stop_words=" ".join(TRAPS),
    )
    w = replace(w, recipes=(Recipe(TRAPS[3]), recipe), notes="\n".join(TRAPS))
    return replace_at(
        replace_at(w, "looking.model", 1), "lexicon.edits", tuple((trap, 2.0) for trap in TRAPS[1:5])
    )


@pytest.fixture(scope="session")
def built_in():
    def built_in(name, rows, **roles):
        w = catalog.card(name).preset
        return replace(w, source=replace(w.source, rows=rows), roles=replace(w.roles, **roles))

    return built_in
