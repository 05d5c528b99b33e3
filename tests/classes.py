"""A class's hand-ins, with the zip and the gradebook that each learning platform would give for them."""

import csv
import io
import random
import time
import zipfile
from typing import NamedTuple
from unittest.mock import patch

from msgspec.structs import replace

from cycleswap_gui import __version__
from cycleswap_gui.content import assignments, authoring, catalog, lessons
from cycleswap_gui.content.lessons import Choice, Lesson, Step
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.studies.teaching import key
from cycleswap_gui.workspace import Answer, Student
from cycleswap_gui.workspace.report import Report, Section

PLATFORMS = ("Moodle", "Canvas", "Blackboard")
START = 1_800_000_000
STEPS = (
    Step("Pick", question="Which?", choices=(Choice("This", True), Choice("That")), points=1),
    Step(
        "Error", view="Models/Compare", question="RMSE?", number="{score Baseline}", tolerance=0.05, points=2
    ),
    Step("Report", view="Report/Preview", question="Write the report.", report=True, points=5),
)
WORK = authoring.with_lesson(
    catalog.lecture(), Lesson("Week 3", STEPS, id="week-3", assignment=True, rows=200)
)
WORDS = (
    "price guide model error baseline words rust buyers sellers shop listing test rows split score sentiment flags "
    "managers should advise because little much better worse than the a of and it is not explains adds keeps misses "
    "condition frame tyres chain brakes regression coefficient dollars average limit real generated rule evidence"
).split()
GIVEN = ["Ana", "Wei", "José", "Mia", "Omar", "Yuki", "Lena", "Tom", "Priya", "Kofi", "Ivan", "Sara"]
FAMILY = ["Li", "Díaz", "Novak", "Khan", "Sato", "Berg", "Okafor", "Rossi", "Park", "Meyer"]


class Person(NamedTuple):
    number: int
    given: str
    family: str

    @property
    def id(self):
        return f"{2600 + self.number:07}"

    @property
    def name(self):
        return f"{self.given} {self.family}"

    @property
    def login(self):
        return f"u_{self.number}"


PEOPLE = [Person(n, GIVEN[n % 12], FAMILY[n // 12]) for n in range(120)]


def essay(seed):
    return " ".join(random.Random(seed).choices(WORDS, k=22))


def hand_in(name, id, right=True, words="", work=WORK):
    """The choice is correct. The number is too, for the rows of this ID, if `right`."""
    lesson = lessons.own(work)
    choice, number = lesson.steps[:2]
    screen = key.workspace_of(lesson, number, work, id)
    shown = key.key_of(number, screen, silent).text if right else "1"
    answers = (
        Answer(lesson.id, choice.id, choice.question, "This", choice="This", version=__version__),
        Answer(
            lesson.id, number.id, number.question, shown, set_up=assignments.set_up(screen, number.view_id)
        ),
    )
    report = Report(conclusion=words or essay(name), sections=(Section("Limits", f"By {name}."),))
    return replace(authoring.handed_out(work), student=Student(name, id), answers=answers, report=report)


def saved(w, minutes=0):
    with patch.object(workspace_file, "time") as clock:
        clock.time.return_value = START + 60 * minutes
        return workspace_file.encode(w, silent)


def uploads():
    """Who sent which file, and after how many minutes; and each ID's automatic points. The last two sent nothing."""
    sent, points = [], {}
    for each in PEOPLE[:-2]:
        right = each.number % 3 != 2
        sent.append([each, "work.cycleswap", saved(hand_in(each.name, each.id, right)), 0])
        points[each.id] = 3 if right else 1
    ana, wei, jose, mia, omar, yuki, lena, tom, priya = PEOPLE[:9]
    sent[1][2:] = saved(hand_in(wei.name, ana.id), 50), 50  # a classmate's ID, in a later file
    sent.append([jose, "again.cycleswap", saved(hand_in(jose.name, jose.id), 3000), 3000])  # late, and better
    points[jose.id] = 3
    sent[3][2] = saved(hand_in(mia.id, mia.name))
    sent[4][2] = saved(hand_in(omar.name, omar.id, words=essay(lena.name) + " indeed"))
    sent[5][2] = sent[5][2][:900]
    sent[7][1:3] = "essay.pdf", b"%PDF-1.7"
    del points[yuki.id], points[tom.id]
    sent.append([priya, "photo.png", b"\x89PNG", 0])
    return sent, points


def _path(platform, person, name, minutes):
    if platform == "Moodle":
        return f"{person.name}_{9000 + person.number}_assignsubmission_file/{name}"
    if platform == "Canvas":
        late = "LATE_" if minutes > 1000 else ""
        return (
            f"{(person.family + person.given).lower()}_{late}{500 + person.number}_{70000 + minutes}_{name}"
        )
    stamp = time.strftime("%Y-%m-%d-%H-%M-%S", time.localtime(START + 60 * minutes))
    return f"Week_3_{person.login}_attempt_{stamp}{'_' + name if name else '.txt'}"


def write_zip(path, platform, sent):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for person, name, content, minutes in sent:
            archive.writestr(_path(platform, person, name, minutes), content)
            if (
                platform == "Blackboard"
                and (receipt := _path(platform, person, "", minutes)) not in archive.namelist()
            ):
                archive.writestr(receipt, "Submitted")
    return path


class Form(NamedTuple):
    """How a platform writes its gradebook."""

    name: str
    id_header: str
    column: str
    encoding: str = "utf-8"
    separator: str = ","
    quoting: int = csv.QUOTE_MINIMAL

    def read(self, path):
        return list(
            csv.reader(io.StringIO(path.read_bytes().decode(self.encoding)), delimiter=self.separator)
        )


FORMS = {
    "Moodle": Form("Grades.csv", "ID number", "Grade", "utf-8-sig"),
    "Canvas": Form("Grades.csv", "SIS User ID", "Week 3 (4711)"),
    "Blackboard": Form(
        "gc.xls", "Student ID", "Week 3 [Total Pts: 8] |664617", "utf-16", "\t", csv.QUOTE_ALL
    ),
}


def write_list(folder, platform, people=PEOPLE):
    form = FORMS[platform]
    if platform == "Moodle":
        rows = [["Identifier", "Full name", "ID number", "Email address", "Status", "Grade", "Maximum Grade"]]
        rows += [
            [
                f"Participant {9000 + p.number}",
                p.name,
                p.id,
                f"{p.login}@example.org",
                "Submitted",
                "",
                "8.00",
            ]
            for p in people
        ]
    elif platform == "Canvas":
        rows = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Week 2 (4700)", form.column]]
        rows.append(["    Points Possible", "", "", "", "", "10.00", "8.00"])
        rows += [
            [f"{p.family}, {p.given}", str(500 + p.number), p.id, p.login, "A", "7.50", ""] for p in people
        ]
        rows.append(["Student, Test", "999", "", "a1b2c3", "A", "", ""])
    else:
        rows = [["Last Name", "First Name", "Username", "Student ID", "Last Access", form.column]]
        rows += [[p.family, p.given, p.login, p.id, "2027-01-04 09:00:00", ""] for p in people]
    text = io.StringIO()
    csv.writer(text, delimiter=form.separator, quoting=form.quoting).writerows(rows)
    (folder / form.name).write_bytes(text.getvalue().encode(form.encoding))
    return folder / form.name


def totals(platform, listed, filled):
    """Each ID's total in the upload. All other cells must be as they were."""
    form = FORMS[platform]
    before, after = form.read(listed), form.read(filled)
    column, id = before[0].index(form.column), before[0].index(form.id_header)
    assert [row[:column] + row[column + 1 :] for row in after] == [
        row[:column] + row[column + 1 :] for row in before
    ]
    return {row[id]: float(row[column]) for row in after[1:] if row[column] and row[id]}
