"""One of the web server's processes, which the supervisor starts on sockets that they all share.

They are not forks of one, since on macOS a forked process can crash as it looks up a host.
"""

import gc
import socket
import sys
from pathlib import Path

import uvicorn

from iconic_site.serving.accepting import Server
from iconic_site.serving.connections import Connection, make_room_for_connections
from iconic_site.serving.gateway import Gateway
from pipeline.jobs.startup import Startup

THREADS = 8


def server_for(gateway: Gateway) -> uvicorn.Server:
    config = uvicorn.Config(
        gateway,
        http=Connection,
        ws="none",
        lifespan="off",
        proxy_headers=False,
        server_header=False,
        access_log=False,
        log_config=None,
        timeout_keep_alive=130,  # longer than proxies keep theirs, so none reuses a closing one
        timeout_graceful_shutdown=1,
    )
    return Server(config)


def main(startup: Startup, sockets: list[int]) -> None:
    gc.set_threshold(20_000)  # imports and requests make many objects, and little garbage
    with startup.reporting_failure():
        from iconic_site.wsgi import application

        Connection.most = make_room_for_connections()
        server = server_for(Gateway(application, THREADS))
        listeners = [socket.socket(fileno=number) for number in sockets]
    gc.freeze()  # or every full collection would go through all the code again
    startup.report_ready()
    server.run(listeners)


if __name__ == "__main__":
    main(Startup(Path(sys.argv[1])), [int(number) for number in sys.argv[2:]])
