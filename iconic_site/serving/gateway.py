"""From the event loop to Django and back, so that no slow client holds up another.

The loop gathers a small request whole, and sends a small response whole. Only a large upload or
download has a thread wait on its client, and that thread steps aside first. Django's own ASGI
handler would instead store any stranger's upload, and open a database connection for each request.
"""

import asyncio
from contextlib import closing, suppress
from typing import Any
from urllib.parse import unquote_to_bytes

from iconic_site.serving.exchange import ClientLost, Exchange, Message, Receive, Send
from iconic_site.serving.threads import Threads


class Gateway:
    def __init__(self, site: Any, threads: int) -> None:
        self.site, self.threads = site, Threads(threads)
        self.will_stand_back = False

    def stand_back(self) -> None:
        """The loop is a thread too, and would take the interpreter at each of a task's queries."""
        self.will_stand_back = False
        self.threads.wait_briefly()

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        environ, exchange = wsgi_environ(scope), Exchange(receive, send, self.threads)
        environ["iconic.step_aside"] = self.threads.step_aside  # for a view that must wait
        try:
            await exchange.gather(environ)
        except OSError:
            return await exchange.refuse(408, "The request did not arrive whole.")
        if exchange.is_sending and "CONTENT_LENGTH" not in environ:
            return await exchange.refuse(411, "A request this large needs a Content-Length.")

        answered: asyncio.Future[bytes | BaseException] = exchange.loop.create_future()

        def settle(outcome: bytes | BaseException) -> None:
            if not answered.cancelled():
                answered.set_result(outcome)

        def answer() -> None:
            outcome: bytes | BaseException
            try:
                with closing(self.site(environ, exchange.start_response)) as response:
                    outcome = b"" if scope["method"] == "HEAD" else exchange.take(response)
            except BaseException as error:
                outcome = error
            with suppress(RuntimeError):  # the loop has closed
                exchange.loop.call_soon_threadsafe(settle, outcome)

        # A page or an answer goes before the thousands of photos that a crowd asks for at once.
        self.threads.run(answer, can_wait=scope["path"].endswith((".jpg", ".png")))
        if not self.will_stand_back:  # once, after all the requests that came with this one
            self.will_stand_back = True
            exchange.loop.call_soon(self.stand_back)
        outcome = await answered
        if isinstance(outcome, bytes):
            await exchange.send(outcome, more=False)
        elif not isinstance(outcome, ClientLost):
            raise outcome  # which cuts the connection, so that a part never passes for the whole
        return None


def wsgi_environ(scope: Message) -> Message:
    """No forwarded header is believed here: the port and the peer are the socket's own."""
    environ = {
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "REMOTE_ADDR": (scope["client"] or [""])[0],
        "wsgi.url_scheme": "http",
    }
    for raw_name, raw_value in scope["headers"]:
        if b"_" in raw_name:  # it could pass for a header that a proxy has set
            continue
        name, value = raw_name.decode().upper().replace("-", "_"), raw_value.decode("latin-1")
        key = name if name in ("CONTENT_LENGTH", "CONTENT_TYPE") else f"HTTP_{name}"
        separator = "; " if name == "COOKIE" else ","
        environ[key] = environ[key] + separator + value if key in environ else value
    return environ
