"""A worker's process, which the supervisor starts."""

import gc
import sys
from pathlib import Path

from pipeline.jobs.startup import Startup


def main(startup: Startup) -> None:
    gc.set_threshold(50_000)  # at Python's own pace, collecting takes a fifth of the start-up
    with startup.reporting_failure():
        import django

        django.setup()
        from pipeline.jobs.queue import serve_queue

        serve_queue(startup.report_ready)


if __name__ == "__main__":
    main(Startup(Path(sys.argv[1])))
