"""How often a planted leak reaches Compare and is named, and how often an honest table is doubted.

    python benchmarks/leaks.py FOLDER first|second|honest|shuffled|time [--verbose]

FOLDER holds the public tables that `blind_leaks/` names. docs/reference/measurements.md has the figures.
"""

import argparse
from collections import Counter
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import harness
import numpy as np
from blind_leaks.cases import error_cut, honest_tables

from cycleswap_gui import cache, studies
from cycleswap_gui.progress import silent
from cycleswap_gui.workspace import replace_at

LEAST_CUT = 0.2
"""A leak counts if it removes this share of the error of plain scikit-learn."""
HARMLESS = 0.1
"""The split, or the way that a file is opened, can remove a leak. It then takes less than this off Compare's error."""
SHUFFLES = 3
IN_TEXT = ("phrase", "note", "form", "target_in_text", "column")


def opened(case):
    """The table as the window opens it from a CSV file, with the case's roles and no others."""
    opening = studies.data.opening
    source = opening.read(case.table.to_csv(index=False).encode(), opening.ReadOptions(), silent).source
    w = opening.guessed(source, silent, case.target, case.text)
    w = replace_at(w, "roles.task", "classes" if case.classes else "number")
    return replace_at(replace_at(w, "roles.others", case.others), "roles.more_texts", ())


def in_compare(w):
    """What Compare says: whether it has a doubt, whether its best score is marked, and its headline."""
    compared = studies.comparison.compare(w, silent)
    model = studies.comparison.foremost(w, compared)
    doubts = studies.comparison.doubts_about(w, compared, model, silent)
    is_marked = studies.comparison.top_scorer(w, compared).leaks
    return bool(doubts), is_marked, studies.comparison.headline(w, compared, model, silent)


def best_error(w):
    """The lowest error rate or RMSE in Compare."""
    scores = [model.scores for model in studies.comparison.compare(w, silent).models]
    return min(1 - each["accuracy"] if "accuracy" in each else each["rmse"] for each in scores)


def names(case, finding):
    """Is the finding about the planted leak?"""
    found = finding.candidate
    if case.where == "labels":
        return found.kind == "labels" or (found.kind == "column" and found.column in case.columns)
    if case.where == "rows":
        return found.kind in ("duplicates", "group", "time", "order")
    if case.where == "column":
        return found.kind != "too_good" and bool({found.column, *found.evidence} & set(case.columns))
    if found.kind not in IN_TEXT or found.column not in (case.text, *case.columns):
        return False
    has_it, planted = found.trait > 0, case.rows[found.sample.rows]
    shown = " ".join(found.evidence).casefold()
    if any(marker.casefold() in shown for marker in case.markers):
        return True
    return planted[has_it].mean() > 0.8 or (found.kind == "form" and planted[~has_it].mean() > 0.8)


def listed(findings):
    return "".join(
        f"\n    {each.verdict} {each.candidate.kind}: {each.candidate.sentence}" for each in findings[:3]
    )


def planted(bank, folder, verbose):
    counts = Counter()
    for case in import_module(f"blind_leaks.{bank}").cases(folder):
        if (cut := error_cut(case)) < LEAST_CUT:
            continue
        cache.entries.clear()
        w = opened(case)
        is_doubted, is_marked, headline = in_compare(w)
        findings = studies.detection.findings.of(w, silent)
        place = next((n for n, each in enumerate(findings, 1) if names(case, each)), 0)
        reaches = is_doubted or is_marked
        is_harmless = not reaches and best_error(w) > (1 - HARMLESS) * best_error(
            opened(replace(case, table=case.honest))
        )
        counts.update(
            {
                "leaks": 1,
                "reach Compare": reaches,
                "do not, but leave its score as it is": is_harmless,
                "are named first": place == 1,
                "are named in the first three": 1 <= place <= 3,
            }
        )
        if verbose and not (place == 1 and (reaches or is_harmless)):
            print(f"{case.name} ({case.where}, cut {cut:.0%}): place {place}, reaches {reaches}", end="")
            print(f"\n    {headline}{listed(findings)}", flush=True)
    return counts


def honest(folder, verbose):
    counts = Counter()
    for case in honest_tables(folder):
        cache.entries.clear()
        is_doubted, is_marked, headline = in_compare(opened(case))
        counts.update({"tables": 1, "have a doubt": is_doubted, "have a mark": is_marked})
        if verbose and (is_doubted or is_marked):
            print(f"{case.name}: {headline}", flush=True)
    return counts


def shuffled(folder, verbose):
    counts, rng = Counter(), np.random.default_rng(0)
    for case in honest_tables(folder):
        for _ in range(SHUFFLES):
            cache.entries.clear()
            table = case.table.assign(**{case.target: rng.permutation(case.table[case.target].to_numpy())})
            findings = studies.detection.findings.of(opened(replace(case, table=table)), silent)
            counts.update({"tables": 1, "have a finding": bool(findings)})
            if verbose and findings:
                print(f"{case.name}:{listed(findings)}", flush=True)
    return counts


def timings(folder):
    """CPU seconds, each step after the one before it."""
    total = np.zeros(3)
    for case in honest_tables(folder):
        cache.entries.clear()
        w = opened(case)
        steps = (
            lambda w=w: studies.comparison.compare(studies.stages.without_the_scan(w), silent),
            lambda w=w: in_compare(w),
            lambda w=w: studies.detection.findings.of(w, silent),
        )
        total += [harness.timed(step, 1)[1] for step in steps]
    print(
        "Compare's models: {:.1f} s. Its marks and doubts: {:.1f} s. The other findings: {:.1f} s.".format(
            *total
        )
    )
    print(f"All the checks take {total[1:].sum() / total[0]:.2f} times as long as the models.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("what", choices=["first", "second", "honest", "shuffled", "time"])
    parser.add_argument("--verbose", action="store_true", help="print each case that goes wrong")
    given = parser.parse_args()
    if given.what == "time":
        timings(given.folder)
        return
    if given.what in ("first", "second"):
        counts = planted(given.what, given.folder, given.verbose)
    else:
        counts = {"honest": honest, "shuffled": shuffled}[given.what](given.folder, given.verbose)
    (what, total), *rest = counts.items()
    print(
        f"Of {total} {what}:", *(f"{count} {name} ({count / total:.0%})" for name, count in rest), sep="\n  "
    )


if __name__ == "__main__":
    main()
