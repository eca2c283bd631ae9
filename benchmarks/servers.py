"""Real PostgreSQL, Redis and S3 (SeaweedFS) servers on loopback, for the length of a benchmark."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import boto3

LOOPBACK = "127.0.0.1"
KEY, SECRET = "benchmark", "benchmark-secret"


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]


def program(name: str) -> str:
    """On PATH, or where Debian keeps PostgreSQL's."""
    folders = [os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    return shutil.which(name, path=os.pathsep.join(folders)) or sys.exit(f"{name} is not on PATH")


@contextmanager
def running(*command: object, stop: int = signal.SIGKILL, **options) -> Iterator[subprocess.Popen]:
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*map(str, command)], **quiet | options) as process:
        try:
            yield process
        finally:
            process.send_signal(stop)


def when_ready(attempt: Callable[[], object]) -> object:
    for _ in range(300):
        with suppress(Exception):
            return attempt()
        time.sleep(0.2)
    return attempt()


def postgres(stack: ExitStack, folder: Path) -> dict[str, str]:
    folder.mkdir()
    port, options = free_port(), {"cwd": folder}
    if os.geteuid() == 0:  # which PostgreSQL refuses to run as
        folder.parent.chmod(0o711)
        shutil.chown(folder, "postgres")
        options["user"] = "postgres"
    initdb = [program("initdb"), "data", "-U", "iconic", "-A", "trust", "-E", "UTF8", "--no-sync"]
    subprocess.run(initdb, check=True, capture_output=True, **options)
    server = [program("postgres"), "-D", "data", "-h", LOOPBACK, "-p", port, "-k", ""]
    stack.enter_context(running(*server, stop=signal.SIGQUIT, **options))
    ready = [program("pg_isready"), "-q", "-h", LOOPBACK, "-p", str(port)]
    when_ready(lambda: subprocess.run(ready, check=True))
    return {"DATABASE_URL": f"postgres://iconic@{LOOPBACK}:{port}/postgres"}


def redis(stack: ExitStack) -> dict[str, str]:
    port = free_port()
    options = ["--bind", LOOPBACK, "--port", port, "--save", "", "--requirepass", SECRET]
    stack.enter_context(running(program("redis-server"), *options))
    when_ready(lambda: socket.create_connection((LOOPBACK, port)).close())
    return {"REDIS_URL": f"redis://:{SECRET}@{LOOPBACK}:{port}/0"}


def s3(stack: ExitStack, folder: Path) -> dict[str, str]:
    folder.mkdir()
    keys = {"accessKey": KEY, "secretKey": SECRET}
    identity = {"name": KEY, "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    parts = ("master", "volume", "filer", "s3")
    ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
    options = [f"-{name}={port}" for name, port in ports.items()]
    options += [f"-ip={LOOPBACK}", f"-ip.bind={LOOPBACK}", f"-s3.ip.bind={LOOPBACK}", "-dir=."]
    options += ["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-master.telemetry=false"]
    options += ["-volume.max=100", "-master.volumeSizeLimitMB=1000"]
    stack.enter_context(running(program("weed"), "server", *options, cwd=folder))
    endpoint = f"http://{LOOPBACK}:{ports['s3.port']}"
    client = boto3.client(
        "s3",
        "us-east-1",
        endpoint_url=endpoint,
        aws_access_key_id=KEY,
        aws_secret_access_key=SECRET,
    )
    when_ready(lambda: client.create_bucket(Bucket="photos"))
    when_ready(lambda: client.put_object(Bucket="photos", Key="ready", Body=b"yes"))
    return {
        "ICONIC_S3_URL": f"{endpoint}/photos/site",
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
    }


@contextmanager
def servers(folder: Path) -> Iterator[dict[str, str]]:
    """Yield the environment variables that point Iconic at them."""
    with ExitStack() as stack:
        yield postgres(stack, folder / "postgres") | redis(stack) | s3(stack, folder / "s3")
