"""The web server's process, which the supervisor starts.

gunicorn forks and replaces the processes that answer, each with uvicorn's event loop.
Its own command is of no use here, since it puts the working folder first on `sys.path`.
"""

import gc
import sys
from pathlib import Path
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter

from pipeline.jobs.startup import Startup

THREADS = 8
OPTIONS = {
    "preload_app": True,
    "worker_class": "iconic_site.serving.connections.Worker",
    "keepalive": 30,
    "graceful_timeout": 3,
    "loglevel": "warning",
    "control_socket_disable": True,
}


class Application(BaseApplication):
    def __init__(self, **options: Any) -> None:
        self.options = OPTIONS | options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            if name in self.cfg.settings:  # older releases have no control socket
                self.cfg.set(name, value)

    def load(self) -> Any:
        from iconic_site.serving.gateway import Gateway
        from iconic_site.wsgi import application

        return Gateway(application, THREADS)


def main(startup: Startup, processes: int, sockets: list[int]) -> None:
    gc.set_threshold(20_000)  # imports and requests make many objects, and little garbage
    with startup.reporting_failure():
        application = Application(
            bind=[f"fd://{socket}" for socket in sockets],
            workers=processes,
            post_worker_init=lambda worker: startup.report_ready(),
        )
        arbiter = Arbiter(application)
        gc.freeze()  # or every full collection would go through all the code again
        arbiter.run()


if __name__ == "__main__":
    main(Startup(Path(sys.argv[1])), int(sys.argv[2]), [int(number) for number in sys.argv[3:]])
