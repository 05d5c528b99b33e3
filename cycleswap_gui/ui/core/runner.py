"""Runs studies on worker threads, and hands back only the answer to each owner's latest request."""

import sys
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Literal

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from cycleswap_gui import cache
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Cancelled, Progress

LaneName = Literal["quick", "fit", "disk"]
"""Typing has a lane of its own so that it never waits for a fit. Cancel never reaches the disk lane."""

URGENT, USUAL, BACKGROUND = range(3)
"""Work steps aside for any that is more urgent, and starts again afterwards. Background work shows no progress."""

BEAT_MS = 8
LATE_SECONDS = 0.012
LONGEST_WAIT = 0.05


@dataclass(eq=False)
class Request:
    """`work` runs on a worker. `done` and `failed` run on the GUI thread."""

    owner: Hashable
    work: Callable[[Progress], Any]
    done: Callable[[Any], None]
    failed: Callable[[Exception], None]
    lane: LaneName = "fit"
    priority: int = USUAL
    cancelled: bool = False
    status: tuple[str, float] = ("Working", 0.0)


class _Lane(threading.Thread):
    def __init__(self, name: LaneName, runner: "Runner") -> None:
        super().__init__(name=name, daemon=True)
        self._runner = runner
        self._changed = threading.Condition()
        self._waiting: list[Request] = []
        self._closing = False
        self.current: Request | None = None
        self.idle = threading.Event()
        self.idle.set()

    def add(self, request: Request) -> None:
        with self._changed:
            self._waiting = [*(each for each in self._waiting if not each.cancelled), request]
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify()

    def run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closing)
                if not self._waiting:
                    return
                self.current = min(self._waiting, key=lambda request: request.priority)
                self._waiting.remove(self.current)
            self.idle.clear()
            self._serve(self.current)
            if self.name == "fit":
                cache.trim()
            self.current = None
            self.idle.set()

    def _serve(self, request: Request) -> None:
        def progress(doing: str, share: float) -> None:
            request.status = (doing, share)
            if request.cancelled or any(
                r.priority < request.priority and not r.cancelled for r in self._waiting
            ):
                raise Cancelled
            if request.lane != "quick":
                self._runner.give_way()

        try:
            progress(*request.status)
            self._runner.answered.emit(request, request.work(progress), None)
        except Cancelled:
            if not request.cancelled:
                self.add(request)
        except MemoryError:
            remedy = "Use a sample of the rows, or fewer word columns."
            self._runner.answered.emit(request, None, UserError("This computer ran out of memory.", remedy))
        except Exception as error:
            self._runner.answered.emit(request, None, error)


class Runner(QObject):
    """Belongs to the GUI thread, except for `give_way` and the `answered` signal."""

    answered = Signal(object, object, object)
    ticked = Signal()
    """Sent often while anything runs, and once when nothing does."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        names: tuple[LaneName, ...] = ("quick", "fit", "disk")
        self._lanes = {name: _Lane(name, self) for name in names}
        self._latest: dict[Hashable, Request] = {}
        self._beat_at = time.perf_counter()
        self._beaten = threading.Event()
        self._closed = False
        self._timer = QTimer(self, interval=BEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._beat)
        self.answered.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def start(self) -> None:
        """Until now, requests only queue."""
        # Python's usual 5 ms is paid once per call from Qt into Python, and a repaint makes hundreds.
        # On Windows, less than 1 ms would be no wait at all, and threads would spin.
        sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0002)
        for lane in self._lanes.values():
            if not self._closed and lane.ident is None:
                lane.start()

    def submit(self, request: Request) -> None:
        self.drop(request.owner)
        if self._closed:
            return
        self._latest[request.owner] = request
        if not self._timer.isActive():
            self._beat_at = time.perf_counter()
            self._timer.start()
        self._lanes[request.lane].add(request)

    def prepare(self, owner: Hashable, work: Callable[[Progress], object]) -> None:
        """Fill the cache in the background. Whoever needs the result meets any error again, and shows it."""
        self.submit(Request(owner, work, lambda _: None, lambda _: None, priority=BACKGROUND))

    def drop(self, owner: Hashable) -> bool:
        """Forget the owner's request without telling it. Says whether there was one."""
        request = self._latest.pop(owner, None)
        if request:
            request.cancelled = True
        return request is not None

    def working_for(self, owner: Hashable) -> bool:
        return owner in self._latest

    def cancel(self) -> None:
        for request in [each for each in self._latest.values() if each.lane != "disk"]:
            self.drop(request.owner)
            request.failed(Cancelled())

    def close(self) -> None:
        """Stop the work, finish the saving, and wait for the threads."""
        self._closed = True
        self._timer.stop()
        for request in self._latest.values():
            request.cancelled = request.priority == BACKGROUND or request.lane != "disk"
        self._latest.clear()
        for lane in self._lanes.values():
            lane.close()
        for lane in self._lanes.values():
            if lane.is_alive():
                lane.join()

    @property
    def busy(self) -> bool:
        return bool(self._latest)

    @property
    def stopping(self) -> bool:
        """Is cancelled work still on its thread?"""
        return any((request := lane.current) and request.cancelled for lane in self._lanes.values())

    def status(self) -> tuple[str, float] | None:
        """The progress of the work that the user is waiting for."""
        waiting = [request for request in self._latest.values() if request.priority != BACKGROUND]
        running = [request for request in waiting if self._lanes[request.lane].current is request]
        return (running or waiting)[0].status if waiting else None

    def give_way(self) -> None:
        """On a worker: rest while typing is being answered, or while the GUI thread is late for its beat."""
        self._lanes["quick"].idle.wait(LONGEST_WAIT)
        if not self._closed and time.perf_counter() - self._beat_at > LATE_SECONDS:
            self._beaten.clear()
            if not self._beaten.wait(LONGEST_WAIT):
                self._beat_at = time.perf_counter()

    def _beat(self) -> None:
        self._beat_at = time.perf_counter()
        self._beaten.set()
        if not self._latest:
            self._timer.stop()
        self.ticked.emit()

    def _deliver(self, request: Request, result: object, error: Exception | None) -> None:
        if self._latest.get(request.owner) is request:
            del self._latest[request.owner]
            if error is None:
                request.done(result)
            else:
                request.failed(error)
