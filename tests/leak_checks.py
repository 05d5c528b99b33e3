"""Short ways to ask for a workspace's findings."""

from cycleswap_gui.progress import silent
from cycleswap_gui.studies import comparison, tables
from cycleswap_gui.studies.detection import findings, leak_edits


class Found:
    """A finding together with its candidate's fields."""

    def __init__(self, finding):
        self.finding = finding

    def __getattr__(self, name):
        return getattr(self.finding if hasattr(self.finding, name) else self.finding.candidate, name)

    def __repr__(self):
        return f"{self.verdict} {self.kind} {self.column} {self.evidence} {self.lost}"


def scan(w):
    return [Found(each) for each in findings.of(w, silent)]


def first(w):
    return scan(w)[0]


def statuses(w):
    return {kind: each.status for kind, each in findings.results(w, findings.of(w, silent), silent).items()}


def with_fix(w, found):
    return leak_edits.with_fix(w, found.candidate)


def ruled(w, found, leaks):
    return leak_edits.ruled(w, found.candidate, leaks)


def cleaned(w, found):
    return tables.table_of(with_fix(w, found), silent)


def in_compare(w):
    """Compare's headline and its doubts."""
    compared = comparison.compare(w, silent)
    model = comparison.foremost(w, compared)
    return comparison.headline(w, compared, model, silent), comparison.doubts_about(
        w, compared, model, silent
    )
