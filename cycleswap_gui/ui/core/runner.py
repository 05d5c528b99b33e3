"""Runs studies on worker threads, and hands back only the answer to each owner's latest request.

Python runs one thread at a time, so a busy worker can make the window slow. Work therefore calls its `progress`
callback every few milliseconds. That call notes how far the work is, raises `Cancelled` if it should stop, and
rests while the window needs the processor. Work that was stopped for more urgent work starts again from its
beginning, and finds the parts that it had finished in the cache.
"""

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
"""A worker thread with its own queue.

"quick" answers typing, which must never wait for a model. "fit" runs every other study. "disk" reads and writes
files, and Cancel never reaches it.
"""

URGENT, USUAL, BACKGROUND = range(3)
"""The priorities. Work stops for any on its lane that is more urgent. Background work shows no progress."""

HEARTBEAT_MS = 8
"""While there is work, a timer fires this often on the GUI thread. If it is late, that thread is busy."""
LATE_SECONDS = 0.012
"""The GUI thread counts as busy when its last heartbeat is older than this."""
LONGEST_REST_SECONDS = 0.05
"""A worker waits at most this long for the quick lane, and again for the GUI thread, so it always gets on."""


@dataclass(eq=False)
class Request:
    """A piece of work for a worker. On the GUI thread, `done` then gets its result, or `failed` its error."""

    owner: Hashable
    """Whoever asks, such as a view. A new request cancels the same owner's earlier one."""
    work: Callable[[Progress], Any]
    done: Callable[[Any], None]
    failed: Callable[[Exception], None]
    lane: LaneName = "fit"
    priority: int = USUAL
    cancelled: bool = False
    status: tuple[str, float] = ("Working", 0.0)
    """What the work is doing, and the share of that which is finished."""


class _Lane(threading.Thread):
    """A worker thread, which serves its requests one at a time, the most urgent first."""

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
        """Put a request at the end of the queue, and take out any that were cancelled."""
        with self._changed:
            still_wanted = [waiting for waiting in self._waiting if not waiting.cancelled]
            self._waiting = [*still_wanted, request]
            self._changed.notify()

    def close(self) -> None:
        """Let the thread end once its queue is empty."""
        with self._changed:
            self._closing = True
            self._changed.notify()

    def run(self) -> None:
        """Serve requests until the lane is closed. After each study, free old results from the cache."""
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

    def _has_more_urgent_than(self, request: Request) -> bool:
        """Whether a request with a more urgent priority is waiting."""
        return any(other.priority < request.priority and not other.cancelled for other in self._waiting)

    def _serve(self, request: Request) -> None:
        """Do one request's work, and send its result or its error to the GUI thread."""

        def progress(doing: str, share: float) -> None:
            request.status = (doing, share)
            if request.cancelled or self._has_more_urgent_than(request):
                raise Cancelled
            if request.lane != "quick":
                self._runner.give_way()

        try:
            progress(*request.status)
            self._runner.answered.emit(request, request.work(progress), None)
        except Cancelled:
            if not request.cancelled:  # it only stopped for more urgent work
                self.add(request)
        except MemoryError:
            remedy = "Use a sample of the rows, or fewer word columns."
            self._runner.answered.emit(request, None, UserError("This computer ran out of memory.", remedy))
        except Exception as error:
            self._runner.answered.emit(request, None, error)


class Runner(QObject):
    """Takes requests, and delivers their answers. Workers use only `give_way` and the `answered` signal."""

    answered = Signal(object, object, object)
    """A request, its result and its error. One of the last two is None."""
    ticked = Signal()
    """Sent often while anything runs, and once when nothing does."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        names: tuple[LaneName, ...] = ("quick", "fit", "disk")
        self._lanes = {name: _Lane(name, self) for name in names}
        self._latest: dict[Hashable, Request] = {}
        """Each owner's request that has not been answered yet."""
        self._last_heartbeat = time.perf_counter()
        self._heartbeat_came = threading.Event()
        self._closed = False
        self._timer = QTimer(self, interval=HEARTBEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._heartbeat)
        self.answered.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def start(self) -> None:
        """Start the workers. Until now, requests only queue."""
        # Each call from Qt into Python may wait this long for a worker to give up its turn, and a repaint makes
        # hundreds of calls. So Python's usual 5 ms is too long.
        # On Windows, less than 1 ms would be no wait at all, and threads would spin.
        sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0002)
        for lane in self._lanes.values():
            is_started = lane.ident is not None
            if not self._closed and not is_started:
                lane.start()

    def submit(self, request: Request) -> None:
        """Queue a request, in place of its owner's earlier one."""
        self.drop(request.owner)
        if self._closed:
            return
        self._latest[request.owner] = request
        if not self._timer.isActive():
            self._last_heartbeat = time.perf_counter()
            self._timer.start()
        self._lanes[request.lane].add(request)

    def prepare(self, owner: Hashable, work: Callable[[Progress], object]) -> None:
        """Fill the cache in the background. Whoever needs the result meets any error again, and shows it."""
        self.submit(Request(owner, work, lambda _: None, lambda _: None, priority=BACKGROUND))

    def drop(self, owner: Hashable) -> bool:
        """Cancel the owner's request without telling the owner. Return whether there was one."""
        request = self._latest.pop(owner, None)
        if request:
            request.cancelled = True
        return request is not None

    def working_for(self, owner: Hashable) -> bool:
        """Whether this owner is waiting for an answer."""
        return owner in self._latest

    def cancel(self) -> None:
        """Stop all work but that on the disk lane, and give each owner the error `Cancelled`."""
        stoppable = [request for request in self._latest.values() if request.lane != "disk"]
        for request in stoppable:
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
        """Whether any request is still to be answered."""
        return bool(self._latest)

    @property
    def stopping(self) -> bool:
        """Whether cancelled work is still running on its thread."""
        running = [lane.current for lane in self._lanes.values()]
        return any(request is not None and request.cancelled for request in running)

    def status(self) -> tuple[str, float] | None:
        """The progress of the work that the user is waiting for, or None if there is none."""
        awaited = [request for request in self._latest.values() if request.priority != BACKGROUND]
        for request in awaited:
            if self._lanes[request.lane].current is request:
                return request.status
        return awaited[0].status if awaited else None

    def give_way(self) -> None:
        """Rest the calling worker while typing is being answered, or while the GUI thread is busy."""
        self._lanes["quick"].idle.wait(LONGEST_REST_SECONDS)
        if not self._closed and time.perf_counter() - self._last_heartbeat > LATE_SECONDS:
            self._heartbeat_came.clear()
            if not self._heartbeat_came.wait(LONGEST_REST_SECONDS):
                # No heartbeat came. Count from now, so that the worker does not rest at every call.
                self._last_heartbeat = time.perf_counter()

    def _heartbeat(self) -> None:
        """Note that the GUI thread is free, and wake any worker that waits for that."""
        self._last_heartbeat = time.perf_counter()
        self._heartbeat_came.set()
        if not self._latest:
            self._timer.stop()
        self.ticked.emit()

    def _deliver(self, request: Request, result: object, error: Exception | None) -> None:
        """Give an answer to its owner, unless the owner has asked for something else since."""
        if self._latest.get(request.owner) is request:
            del self._latest[request.owner]
            if error is None:
                request.done(result)
            else:
                request.failed(error)
