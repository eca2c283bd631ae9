"""A worker's process, which the supervisor starts."""

import sys
from pathlib import Path

from pipeline.jobs.startup import Startup, loading


def main(startup: Startup) -> None:
    with startup.reporting_failure():
        with loading():
            import django

            django.setup()
            from pipeline.jobs.queue import serve_queue

        serve_queue(startup.report_ready)


if __name__ == "__main__":
    main(Startup(Path(sys.argv[1])))
