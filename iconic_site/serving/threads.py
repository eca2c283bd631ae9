"""The threads that run Django."""

import threading
from collections.abc import Callable
from itertools import count
from queue import PriorityQueue

from django.db import connections


class Threads:
    """A steady number of them stay free of clients: one that must wait on a client is replaced."""

    def __init__(self, size: int) -> None:
        self._turns = count()
        self._tasks: PriorityQueue[tuple[bool, int, Callable[[], None]]] = PriorityQueue()
        self._members: set[threading.Thread] = set()
        for _ in range(size):
            self._add()

    def run(self, task: Callable[[], None], can_wait: bool) -> None:
        self._tasks.put((can_wait, next(self._turns), task))

    def step_aside(self) -> None:
        """Let another thread take the calling one's place. This one ends with its task."""
        if threading.current_thread() in self._members:
            self._add()
            self._members.remove(threading.current_thread())

    def _add(self) -> None:
        thread = threading.Thread(target=self._work, daemon=True)
        self._members.add(thread)
        thread.start()

    def _work(self) -> None:
        while threading.current_thread() in self._members:
            self._tasks.get()[-1]()
        connections.close_all()
