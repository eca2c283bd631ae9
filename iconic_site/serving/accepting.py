"""Taking connections from sockets that the server's processes share, so that each gets its part.

A connection stays with the process that took it. Left to themselves, the first to wake takes
nearly all of a crowd that arrives together, and the other cores stand idle while it works.
"""

import asyncio
import socket
from contextlib import suppress
from functools import partial

import uvicorn

from iconic_site.serving.connections import Connection

PAUSE = 0.001  # seconds, in which the other processes have their turn
HELD_FOR_EACH_MORE = 20  # a process that holds many takes several at once, to keep up with a flood


class Server(uvicorn.Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([])
        self.listeners, self.loop = sockets or [], asyncio.get_running_loop()
        self.arriving: set[asyncio.Task[None]] = set()
        for listener in self.listeners:
            listener.setblocking(False)
            self.watch(listener)

    def watch(self, listener: socket.socket) -> None:
        if not self.should_exit:
            self.loop.add_reader(listener, self.take_turn, listener)

    def take_turn(self, listener: socket.socket) -> None:
        self.loop.remove_reader(listener)
        self.loop.call_later(PAUSE, self.watch, listener)
        with suppress(OSError):  # another process was quicker, or the client has gone
            for _ in range(1 + len(Connection.all) // HELD_FOR_EACH_MORE):
                task = self.loop.create_task(self.welcome(listener.accept()[0]))
                self.arriving.add(task)
                task.add_done_callback(self.arriving.discard)

    async def welcome(self, client: socket.socket) -> None:
        protocol = partial(Connection, self.config, self.server_state, self.lifespan.state)
        try:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            await self.loop.connect_accepted_socket(protocol, client)
        except OSError:
            client.close()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for listener in self.listeners:
            self.loop.remove_reader(listener)
        await super().shutdown(sockets)
