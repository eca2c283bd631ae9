"""Storage in an S3-compatible bucket that fails as a folder does, with OSError."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import Any

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

IN_MEMORY_BYTES = 64 << 20


@contextmanager
def plain_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        code = getattr(error, "response", None) and error.response["Error"]["Code"]
        if code == "NoSuchKey":
            raise FileNotFoundError(errno.ENOENT, "No such file in the bucket", name) from None
        raise ConnectionError(
            f"The S3 storage failed ({code or error}); "
            "check ICONIC_S3_URL, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        ) from error


class BucketStorage(S3Storage):
    def __init__(self, **options: Any) -> None:
        client = Config(
            s3={"addressing_style": "path"},
            connect_timeout=5,
            retries={"mode": "standard"},
            # Not every S3-compatible server understands Amazon's newer checksums.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        transfer = TransferConfig(use_threads=False)
        super().__init__(client_config=client, transfer_config=transfer, **options)

    def _open(self, name: str, mode: str = "rb") -> File:
        """One request, where the base class makes three."""
        file = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115 (the caller closes it)
        with plain_errors(name):
            found = self.bucket.meta.client.get_object(
                Bucket=self.bucket_name, Key=self._normalize_name(name)
            )
            shutil.copyfileobj(found["Body"], file)
        file.seek(0)
        opened = File(file, name)
        opened.size = found["ContentLength"]
        return opened

    def _save(self, name: str, content: File) -> str:
        with plain_errors(name):
            return super()._save(name, content)

    def delete(self, name: str) -> None:
        with plain_errors(name):
            super().delete(name)

    def exists(self, name: str) -> bool:
        with plain_errors(name):
            return super().exists(name)

    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        with plain_errors(name):
            return super().listdir(name)
