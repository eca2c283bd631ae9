"""One ticket's work in a new interpreter, where a fork could not use the network."""

import sys


def main(worker_pid: str, ticket_id: str, chunk_id: str) -> None:
    import django

    django.setup()
    from pipeline.jobs.queue import end_with_parent, work_through

    end_with_parent(int(worker_pid))
    work_through(int(chunk_id), ticket_id, is_fork=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
