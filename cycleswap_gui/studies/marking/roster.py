"""Gives each file to its student, and chooses the file that counts.

The evidence is, in this order: the lecturer's word, the platform's name for the file, and the typed ID and name.
Where these disagree, the file keeps its score and gets a problem. It never replaces a classmate's file.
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
        self.file, self.responses = file, responses
        self.id, self.upload = platforms.id_of(file), platforms.upload_of(file.name)
        self.typed_name = file.student.name.strip()
        self.typed_id = unicodedata.normalize("NFKC", file.student.id).strip()
        self.verdicts: tuple[Verdict, ...] = file.checked.verdicts if file.checked else ()
        self.problems = list(file.checked.problems) if file.checked else [file.problem]
        self.owner: Member | None = None

    @property
    def can_count(self) -> bool:
        return bool(self.responses)

    @property
    def counts(self) -> bool:
        return self.owner is not None and self.owner.counted is self

    @property
    def time(self) -> float:
        """When it was handed in if the platform says so, or else when it was saved."""
        return self.upload.time or self.file.saved

    @property
    def answered(self) -> int:
        return sum(each.answer is not None for each in self.responses)


@dataclass(eq=False)
class Member:
    """One student of the class."""

    id: str
    name: str
    row: int | None = None
    """Their place in the class list, if they are in it."""
    entries: list[Entry] = field(default_factory=list)
    counted: Entry | None = None

    def take(self, entry: Entry) -> None:
        self.entries.append(entry)
        entry.owner = self


def _who(student: Listed | Member) -> str:
    return f"{student.name} ({student.id})" if student.name else student.id


def _seem_swapped(entry: Entry) -> bool:
    return any(map(str.isdigit, entry.typed_name)) and not any(map(str.isdigit, entry.typed_id))


class _Roster:
    def __init__(self, roll: Roll | None) -> None:
        self._roll = roll
        self.listed = {each: Member(each.id, each.name, each.row) for each in (roll.students if roll else ())}
        self.unlisted = defaultdict[str, list[Member]](list)
        """By ID. Two people can have typed the same one."""

    def _in_list(self, id: str, name: str) -> Listed | None:
        """The one student with this ID. If the list has it twice, the name decides."""
        found = self._roll.with_id(id) if self._roll else []
        if len(found) > 1:
            found = [each for each in found if names.are_alike(each.name, name)]
        return found[0] if len(found) == 1 else None

    def _outside_the_list(self, entry: Entry, id: str, is_confirmed: bool = False) -> None:
        """Files with one ID are one student's only if their names are alike, or the lecturer says so."""
        same_id = self.unlisted[plain(id)]
        alike = [each for each in same_id if names.are_alike(each.name, entry.typed_name)]
        if not (alike or (is_confirmed and same_id)):
            same_id.append(Member(id, entry.typed_name))
            alike = same_id[-1:]
        (alike or same_id)[0].take(entry)

    def by_lecturer(self, entry: Entry, id: str) -> None:
        if student := self._in_list(id, entry.typed_name):
            self.listed[student].take(entry)
            return
        self._outside_the_list(entry, id, is_confirmed=True)
        if self._roll:
            entry.problems.append(
                f"The ID {id} is not in the class list, so this score is not in the upload."
            )

    def by_platform(self, entry: Entry) -> bool:
        senders = self._roll.senders_of(entry.upload) if self._roll else []
        if len(senders) != 1:
            return False
        self.listed[senders[0]].take(entry)
        typed = self._in_list(entry.typed_id, entry.typed_name)
        if entry.can_count and typed != senders[0]:
            whose = f"that of {_who(typed)}" if typed else entry.typed_id
            entry.problems.append(
                f"{entry.upload.platform} says that {_who(senders[0])} sent it, but the ID in it is {whose}."
            )
        return True

    def by_what_was_typed(self, entry: Entry, rivals: list[Entry]) -> None:
        """`rivals` are all files with this typed ID."""
        student = self._in_list(entry.typed_id, entry.typed_name)
        if student is None and (swapped := self._in_list(entry.typed_name, entry.typed_id)):
            self.listed[swapped].take(entry)
            entry.problems.append("The name and the ID were typed in each other's places.")
            return
        if student is None and _seem_swapped(entry):
            entry.problems.append("The name and the ID seem to be in each other's places.")
        if self._roll is None:
            self._outside_the_list(entry, entry.typed_id)
            return

        if student and names.are_alike(student.name, entry.typed_name):
            self.listed[student].take(entry)
            return
        namesakes = self._roll.with_name(entry.typed_name)
        others = [*rivals, *self.listed[student].entries] if student else []
        is_disputed = any(
            each.can_count and not names.are_alike(each.typed_name, entry.typed_name) for each in others
        )
        if student and not (namesakes or is_disputed):
            self.listed[student].take(entry)
            if student.name:
                entry.problems.append(f"The class list has another name for this ID: {student.name}.")
            return
        self._outside_the_list(entry, entry.typed_id)
        said = (
            f"The class list has this ID for {_who(student)}."
            if student
            else "The ID is not in the class list."
        )
        if len(namesakes) == 1:
            said += f" The name fits {_who(namesakes[0])}."
        entry.problems.append(f"{said} Correct the ID, or this score is not in the upload.")

    def note_shared_ids(self) -> None:
        for same_id in self.unlisted.values():
            for member in same_id:
                others = [f"“{each.entries[0].file.name}”" for each in same_id if each is not member]
                for entry in member.entries if others else ():
                    entry.problems.append(
                        f"This ID is also in {wording.joined(others, 3)}, with another name."
                    )


def _choose_a_file(member: Member, chosen: tuple[str, ...]) -> None:
    """The lecturer's choice, or else the file that was handed in last."""

    def rank(entry: Entry) -> tuple[float, ...]:
        place = chosen.index(entry.id) if entry.id in chosen else -1
        return place, entry.time, max((answer.time for answer in entry.file.answers), default=0)

    usable = [entry for entry in member.entries if entry.can_count]
    member.counted = counted = max(usable, key=rank, default=None)
    for other in usable:
        if counted and other is not counted:
            other.problems.append(
                f"This student is also in “{counted.file.name}”, which is the one that counts."
            )
            if other.answered > counted.answered and counted.id not in chosen:
                counted.problems.append(f"The earlier file “{other.file.name}” has more answers.")


def _set_aside_copies(entries: list[Entry]) -> None:
    first: dict[str, Entry] = {}
    for entry in entries:
        original = first.setdefault(entry.id, entry)
        if original is not entry:
            entry.responses, entry.problems = (), [f"It is a copy of “{original.file.name}”."]


def members(entries: list[Entry], marking: Marking, roll: Roll | None) -> list[Member]:
    """Every student of the list and of the files, in the order of their IDs. Each entry gets its owner."""
    _set_aside_copies(entries)
    roster, corrections = _Roster(roll), dict(marking.owners)
    by_typed_id = defaultdict[str, list[Entry]](list)
    for entry in entries:
        if entry.id not in corrections and not roster.by_platform(entry) and entry.can_count:
            by_typed_id[plain(entry.typed_id)].append(entry)
    for rivals in by_typed_id.values():
        for entry in rivals:
            roster.by_what_was_typed(entry, rivals)
    for entry in entries:
        if entry.id in corrections and entry.can_count:
            roster.by_lecturer(entry, corrections[entry.id])
    roster.note_shared_ids()

    everyone = [*roster.listed.values(), *(each for same in roster.unlisted.values() for each in same)]
    for member in everyone:
        _choose_a_file(member, marking.chosen)
    return sorted(everyone, key=lambda member: plain(member.id))
