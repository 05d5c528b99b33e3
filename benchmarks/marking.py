"""Times `cycleswap-cli mark` on 120 hand-ins against one cold `compare`, each as a new process.

    python benchmarks/marking.py [TABLE]

Without a table it marks the example assignment. With one, it marks three questions on that table's standard models.
"""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import harness  # noqa: F401
from msgspec.structs import replace

from cycleswap_gui import studies
from cycleswap_gui.content import assignments, authoring, lessons
from cycleswap_gui.content.lessons import Choice
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.studies.marking import marked_class
from cycleswap_gui.studies.teaching import key
from cycleswap_gui.workspace import Answer, Student
from cycleswap_gui.workspace.report import Report

STUDENTS, TARGET = 120, 20


def on_table(path):
    w = studies.data.opening.open_table(path, None, silent).workspace
    better = (Choice("Yes", "{score TF-IDF} < {score Baseline}"), Choice("No", "otherwise"))
    asked = ({"number": "{score Bag of words}"}, {"choices": better}, {})
    w = authoring.with_steps(
        w, [replace(authoring.screen(w, "models/compare"), question="?", **each) for each in asked]
    )
    return authoring.with_lesson(w, replace(lessons.own(w), assignment=True))


def hand_in(work, student):
    """Every question is answered, so that every key is needed."""
    lesson, answers = lessons.own(work), []
    words = " ".join(f"word{n}" for n in random.Random(student.id).sample(range(3000), 200))
    for _, step in lesson.questions:
        set_up = assignments.set_up(key.workspace_of(lesson, step, work, student.id), step.view_id)
        text, choice = student.id if step.number else words, ""
        if step.choices:
            text, choice = step.choices[0].text, step.choices[0].id
        answers.append(Answer(lesson.id, step.id, step.question, text, choice=choice, set_up=set_up))
    return replace(
        authoring.handed_out(work), student=student, answers=tuple(answers), report=Report(conclusion=words)
    )


def run(*arguments):
    """Wall and CPU seconds. Windows does not count a child's CPU time."""
    wall, cpu = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(
        [sys.executable, "-m", "cycleswap_gui.cli", *map(str, arguments)], check=True, capture_output=True
    )
    return time.perf_counter() - wall, sum(os.times()[2:4]) - cpu


def main():
    with tempfile.TemporaryDirectory() as scratch:
        own, folder, out = (Path(scratch, name) for name in ("own.cycleswap", "class", "marks.csv"))
        table = sys.argv[1:]
        work = on_table(Path(*table)) if table else marked_class.lecturers_file(Path("example"), silent)
        workspace_file.save(work, own)
        folder.mkdir()
        for n in range(STUDENTS):
            workspace_file.save(
                hand_in(work, Student(f"Student {n}", str(1000 + n))), folder / f"{n}.cycleswap"
            )
        compare = min(run("compare", *[own] * bool(table)) for _ in range(2))
        mark = run("mark", own if table else "example", folder, "--out", out)
        rows = list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))
    assert len(rows) == STUDENTS and all(row["score"] and not row["problem"] for row in rows)
    for clock, one, all_ in zip(("wall", "CPU"), compare, mark, strict=True):
        if one:
            print(
                f"{clock}: compare {one:.1f} s, mark {all_:.1f} s, ratio {all_ / one:.1f} (at most {TARGET})"
            )


if __name__ == "__main__":
    main()
