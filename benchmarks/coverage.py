"""How often the Explore views' 95% intervals hold the true value: python benchmarks/coverage.py [FOLDER]

A table stands for the whole population. Each run draws rows from it with replacement, so the truth is the
table's own figure. Measure's intervals are also tried in simulated worlds, where the truth is set.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import signal, stats
from threadpoolctl import threadpool_limits

from cycleswap_gui.content import catalog
from cycleswap_gui.engine.explore.measurement import group_effects
from cycleswap_gui.engine.explore.regression import Design, Estimate, slope_over_time
from cycleswap_gui.engine.language.vocabulary import PLAIN, counts_of
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import silent
from cycleswap_gui.storage.suffixes import SUFFIXES
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.data import opening
from cycleswap_gui.studies.explore import measuring
from cycleswap_gui.studies.explore.response import Response
from cycleswap_gui.studies.explore.shared import Choices
from cycleswap_gui.workspace import Generated, Workspace, replace_at

Trials = Iterator[tuple[str, bool | None]]
"""An interval's name, and whether it held the truth. None is withheld."""
WORD_SHARES = (0.01, 0.03, 0.1, 0.3)


def holds(estimate: Estimate | None, truth: float) -> bool | None:
    if estimate is None or np.isnan(estimate.margin):
        return None
    return abs(estimate.value - truth) <= estimate.margin


def averages(w: Workspace, runs: int, rng: np.random.Generator) -> Trials:
    """Topics and Aspects: the average of the texts that hold a word. Measure: how those texts differ from the rest."""
    problem = tables.problem_of(w, silent)
    response, rows = Response.of(w, problem, Choices()), problem.rows
    counts, label = (
        counts_of(problem.corpus(silent), PLAIN, silent),
        measuring.label_of(w, problem, Choices())[1],
    )
    shares = counts.frequency(rows) / len(rows)
    for run in range(runs):
        word = rng.choice(np.argsort(np.abs(shares - WORD_SHARES[run % len(WORD_SHARES)]))[:10])
        group = counts.holding(counts.names[word], rows)
        drawn = rng.choice(rows, len(rows))
        inside = np.isin(drawn, group)
        if 0 < inside.sum() < len(drawn):
            found = replace(response, rows=drawn).average(drawn[inside])
            yield (
                response.kind,
                None if np.isnan(found.low) else found.low <= response.centre(group) <= found.high,
            )
            lines = np.arange(len(drawn))
            truth = label[group].mean() - label[np.setdiff1d(rows, group)].mean()
            yield "label's effect", holds(Design(lines, inside, lines, 0 * lines).effect(label[drawn]), truth)


def effects(
    runs: int, rng: np.random.Generator, rows: int, share: float, hidden: float, labelled: float
) -> Trials:
    """40 places differ at random, and a story lists up to three of one region. The true effect is half of `share`."""
    for _ in range(runs):
        coast, places = rng.integers(2, size=rows), rng.random((rows, 20)).argsort(axis=1)[:, :3]
        places += 20 * coast[:, None]
        listed = np.arange(3) < rng.integers(1, 4, rows)[:, None]
        local = (rng.uniform(0.7, 1.3, 40)[places] * listed).sum(axis=1) / listed.sum(axis=1)
        label = 1.0 * (rng.random(rows) < share * (local + coast / 2))
        found = 0.7 * (1 - hidden * coast)
        predicted = 1.0 * (rng.random(rows) < np.where(label, found, 0.01))
        lines = listed.nonzero()[0]
        design = Design(lines, coast[lines] == 1, places[listed], 0 * lines)
        result = group_effects(design, label, predicted, labelled, int(rng.integers(2**31)), silent)
        yield "label", holds(result.label, share / 2)
        yield "prediction", holds(result.predicted, share * (1.5 * (0.7 * (1 - hidden) - 0.01) - 0.69))
        yield "divided", holds(result.corrected, share / 2)
        yield "from a sample", holds(result.from_sample, share / 2)


def slopes(runs: int, rng: np.random.Generator, periods: int) -> Trials:
    """Unrelated series, each keeping a part of its last value. The share also has the noise of sampling."""
    for _ in range(runs):
        for memory in (0, 0.5, 0.9, 1):
            x, y = signal.lfilter([1], [1, -memory], rng.normal(size=(2, periods)))
            yield f"memory {memory}", holds(slope_over_time(y + rng.normal(0, 0.5, periods), x), 0)


def wire(runs: int, seed: int, hidden: float) -> Trials:
    """The view itself, with its real classifier. The mean effects are printed."""
    values = []
    for run in range(runs):
        source = Generated("wire", 12_000, seed + run, (("guarded", hidden),))
        w = replace_at(replace_at(catalog.card("wire").preset, "source", source), "split.seed", seed + run)
        found = measuring.measured(w, silent, Choices())
        design = measuring.grouped(w, measuring.periods(w, silent, Choices()), silent, Choices()).design
        result = group_effects(design, found.label, found.predicted, 0.1, w.split.seed, silent)
        named = {"label": result.label, "divided": result.corrected, "from a sample": result.from_sample}
        yield from ((name, holds(each, 0.04)) for name, each in named.items())
        values.append([each.value if each else np.nan for each in (result.predicted, *named.values())])
    print(
        "Mean effects: prediction {:.2f}, label {:.2f}, divided {:.2f}, from a sample {:.2f}".format(
            *100 * np.nanmean(values, axis=0)
        )
    )


def tally(trials: Trials) -> dict[str, tuple[int, int, int]]:
    """For each interval: how many held, how many were given, and how many were asked for."""
    results = defaultdict(list)
    for name, held in trials:
        results[name].append(held)
    return {
        name: (each.count(True), len(each) - each.count(None), len(each)) for name, each in results.items()
    }


def falls_short(held: int, given: int) -> bool:
    """Is the rate below 95% by more than the runs' own luck?"""
    return stats.binom.cdf(held, given, 0.95) < 0.001


def report(title: str, trials: Trials) -> None:
    parts = [
        f"{name} {f'{held / given:.1%}' if given else '–'} of {given}/{asked}{' SHORT' * int(falls_short(held, given))}"
        for name, (held, given, asked) in tally(trials).items()
    ]
    print(f"{title:44}{'; '.join(parts)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Coverage of the Explore views' intervals: held, of given/asked."
    )
    parser.add_argument("folder", nargs="?", type=Path, help="tables to draw from")
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--wire-runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1000)
    options = parser.parse_args()
    threadpool_limits(1)
    runs, rng = options.runs, np.random.default_rng(options.seed)
    for path in sorted(options.folder.iterdir()) if options.folder else ():
        if path.suffix in SUFFIXES:
            try:
                report(path.name, averages(opening.open_table(path, None, silent).workspace, runs, rng))
            except UserError as error:
                print(f"{path.name:44}{error}")
    for world in ((6000, 0.06, 0, 0.1), (6000, 0.06, 0.5, 0.1), (600, 0.3, 0, 0.1), (600, 0.3, 0.5, 0.5)):
        report("{} rows, {:.0%}, {:.0%} hidden, {:.0%} labelled".format(*world), effects(runs, rng, *world))
    for periods in (8, 30, 100):
        report(f"Slopes over {periods} periods", slopes(runs, rng, periods))
    for hidden in (0, 0.5) if options.wire_runs else ():
        report(f"Wire stories, {hidden:.0%} hidden", wire(options.wire_runs, options.seed, hidden))


if __name__ == "__main__":
    main()
