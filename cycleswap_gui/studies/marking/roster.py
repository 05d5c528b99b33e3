"""Gives each file to its student, and chooses the file that counts.

The evidence is, in this order: an ID that the lecturer gave the file, the platform's name for the file,
and the typed ID and name. Where these disagree, the file keeps its score and gets a problem.
It never replaces a classmate's file.
"""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field

from cycleswap_gui.panel import wording
from cycleswap_gui.studies.marking import names, platforms
from cycleswap_gui.studies.marking.answers import Response
from cycleswap_gui.studies.marking.class_list import Listed, Roll
from cycleswap_gui.workspace.marking import HandIn, Marking, Verdict
from cycleswap_gui.workspace.student import plain


class Entry:
    """One file in the gradebook."""

    def __init__(self, file: HandIn, responses: tuple[Response, ...]) -> None:
        self.file = file
        self.responses = responses
        """One for each of the key's questions; none if the file cannot be marked."""
        self.id = platforms.id_of(file)
        self.upload = platforms.upload_of(file.name)
        self.typed_name = file.student.name.strip()
        self.typed_id = unicodedata.normalize("NFKC", file.student.id).strip()
        self.verdicts: tuple[Verdict, ...] = file.checked.verdicts if file.checked else ()
        self.problems = list(file.checked.problems) if file.checked else [file.problem]
        self.owner: Member | None = None

    @property
    def can_count(self) -> bool:
        """Can it be marked?"""
        return bool(self.responses)

    @property
    def counts(self) -> bool:
        """Is it the file that gives its student's score?"""
        return self.owner is not None and self.owner.counted is self

    @property
    def time(self) -> float:
        """When it was handed in if the platform says so, or else when it was saved."""
        return self.upload.time or self.file.saved

    @property
    def answered(self) -> int:
        """How many questions it answers."""
        return sum(response.answer is not None for response in self.responses)


@dataclass(eq=False)
class Member:
    """One student of the class."""

    id: str
    name: str
    row: int | None = None
    """Their place in the class list, if they are in it."""
    entries: list[Entry] = field(default_factory=list)
    counted: Entry | None = None
    """Of their files, the one that gives their score."""

    def take(self, entry: Entry) -> None:
        """Record that this file is theirs."""
        self.entries.append(entry)
        entry.owner = self


def _who(student: Listed | Member) -> str:
    """A student for a sentence: "Wei Li (S001)"."""
    return f"{student.name} ({student.id})" if student.name else student.id


def _seem_swapped(entry: Entry) -> bool:
    """Has the typed name digits, and the typed ID none?"""
    return any(map(str.isdigit, entry.typed_name)) and not any(map(str.isdigit, entry.typed_id))


def _is_disputed(entry: Entry, same_id: list[Entry]) -> bool:
    """Has another usable file with this ID a different name?"""
    return any(
        other.can_count and not names.are_alike(other.typed_name, entry.typed_name) for other in same_id
    )


def _about_wrong_id(student: Listed | None, namesakes: list[Listed]) -> str:
    """The problem of a file whose typed ID is that of `student` or of nobody, and whose name fits `namesakes`."""
    sentences = []
    if student:
        sentences.append(f"The class list has this ID for {_who(student)}.")
    else:
        sentences.append("The ID is not in the class list.")
    if len(namesakes) == 1:
        sentences.append(f"The name fits {_who(namesakes[0])}.")
    return " ".join([*sentences, "Correct the ID, or this score is not in the upload."])


class _Roster:
    """The students of the class list and any others, while the files are given to them."""

    def __init__(self, roll: Roll | None) -> None:
        self._roll = roll
        students = roll.students if roll else []
        self.listed = {student: Member(student.id, student.name, student.row) for student in students}
        self.unlisted = defaultdict[str, list[Member]](list)
        """By ID. Two people can have typed the same one."""

    def _in_list(self, id: str, name: str) -> Listed | None:
        """The one student with this ID. If the list has it twice, the name decides."""
        found = self._roll.with_id(id) if self._roll else []
        if len(found) > 1:
            found = [student for student in found if names.are_alike(student.name, name)]
        return found[0] if len(found) == 1 else None

    def _outside_the_list(self, entry: Entry, id: str, is_confirmed: bool = False) -> None:
        """Give a file to a student who is not in the list.

        Files with one ID are one student's only if their names are alike, or if the lecturer has confirmed the ID.
        """
        same_id = self.unlisted[plain(id)]
        alike = [member for member in same_id if names.are_alike(member.name, entry.typed_name)]
        if alike:
            owner = alike[0]
        elif is_confirmed and same_id:
            owner = same_id[0]
        else:
            owner = Member(id, entry.typed_name)
            same_id.append(owner)
        owner.take(entry)

    def by_lecturer(self, entry: Entry, id: str) -> None:
        """Give a file to the ID that the lecturer chose for it."""
        if student := self._in_list(id, entry.typed_name):
            self.listed[student].take(entry)
            return
        self._outside_the_list(entry, id, is_confirmed=True)
        if self._roll:
            entry.problems.append(
                f"The ID {id} is not in the class list, so this score is not in the upload."
            )

    def by_platform(self, entry: Entry) -> bool:
        """Give a file to the student who sent it, if the platform names exactly one. Returns whether it did."""
        senders = self._roll.senders_of(entry.upload) if self._roll else []
        if len(senders) != 1:
            return False
        sender = senders[0]
        self.listed[sender].take(entry)
        typed = self._in_list(entry.typed_id, entry.typed_name)
        if entry.can_count and typed != sender:
            id_in_file = f"that of {_who(typed)}" if typed else entry.typed_id
            entry.problems.append(
                f"{entry.upload.platform} says that {_who(sender)} sent it, but the ID in it is {id_in_file}."
            )
        return True

    def by_what_was_typed(self, entry: Entry, rivals: list[Entry]) -> None:
        """Give a file to a student by the ID and the name in it. `rivals` are all files with this typed ID."""
        student = self._in_list(entry.typed_id, entry.typed_name)
        if student is None:
            if swapped := self._in_list(entry.typed_name, entry.typed_id):
                self.listed[swapped].take(entry)
                entry.problems.append("The name and the ID were typed in each other's places.")
                return
            if _seem_swapped(entry):
                entry.problems.append("The name and the ID seem to be in each other's places.")
        if self._roll is None:
            self._outside_the_list(entry, entry.typed_id)
            return
        if student and names.are_alike(student.name, entry.typed_name):
            self.listed[student].take(entry)
            return

        # The name does not fit the ID. The ID still decides, unless there is a sign that it is a classmate's.
        namesakes = self._roll.with_name(entry.typed_name)
        if student and not namesakes and not _is_disputed(entry, [*rivals, *self.listed[student].entries]):
            self.listed[student].take(entry)
            if student.name:
                entry.problems.append(f"The class list has another name for this ID: {student.name}.")
        else:
            self._outside_the_list(entry, entry.typed_id)
            entry.problems.append(_about_wrong_id(student, namesakes))

    def note_shared_ids(self) -> None:
        """Add a problem to the files of students outside the list who typed the same ID."""
        for same_id in self.unlisted.values():
            if len(same_id) < 2:
                continue
            for member in same_id:
                others = [f"“{other.entries[0].file.name}”" for other in same_id if other is not member]
                for entry in member.entries:
                    entry.problems.append(
                        f"This ID is also in {wording.joined(others, 3)}, with another name."
                    )


def _choose_a_file(member: Member, chosen: tuple[str, ...]) -> None:
    """Set the file that counts for a student: the lecturer's latest choice, or else the one handed in last."""

    def rank(entry: Entry) -> tuple[float, float, float]:
        when_chosen = chosen.index(entry.id) if entry.id in chosen else -1
        last_answered = max((answer.time for answer in entry.file.answers), default=0)
        return when_chosen, entry.time, last_answered

    usable = [entry for entry in member.entries if entry.can_count]
    if not usable:
        return
    counted = max(usable, key=rank)
    member.counted = counted
    for other in usable:
        if other is counted:
            continue
        other.problems.append(f"This student is also in “{counted.file.name}”, which is the one that counts.")
        if other.answered > counted.answered and counted.id not in chosen:
            counted.problems.append(f"The earlier file “{other.file.name}” has more answers.")


def _set_aside_copies(entries: list[Entry]) -> None:
    """Of files that are exact copies from one sender, let only the first be marked."""
    first: dict[str, Entry] = {}
    for entry in entries:
        original = first.setdefault(entry.id, entry)
        if original is not entry:
            entry.responses = ()
            entry.problems = [f"It is a copy of “{original.file.name}”."]


def members(entries: list[Entry], marking: Marking, roll: Roll | None) -> list[Member]:
    """Every student of the list and of the files, in the order of their IDs. Each entry gets its owner."""
    _set_aside_copies(entries)
    roster = _Roster(roll)
    corrections = dict(marking.owners)
    by_typed_id = defaultdict[str, list[Entry]](list)
    for entry in entries:
        if entry.id in corrections:
            continue
        has_sender = roster.by_platform(entry)
        if not has_sender and entry.can_count:
            by_typed_id[plain(entry.typed_id)].append(entry)
    for rivals in by_typed_id.values():
        for entry in rivals:
            roster.by_what_was_typed(entry, rivals)
    for entry in entries:
        if entry.id in corrections and entry.can_count:
            roster.by_lecturer(entry, corrections[entry.id])
    roster.note_shared_ids()

    everyone = [
        *roster.listed.values(),
        *(member for same_id in roster.unlisted.values() for member in same_id),
    ]
    for member in everyone:
        _choose_a_file(member, marking.chosen)
    return sorted(everyone, key=lambda member: plain(member.id))
