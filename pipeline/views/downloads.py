"""Sending a file for the browser to save."""

import re
from collections.abc import Iterable

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from pipeline.tables.write import csv_file


def attachment(name: str) -> str:
    """The Content-Disposition of a file whose name may hold anything that a user typed."""
    return content_disposition_header(True, re.sub(r"[\x00-\x1f/\\]", "_", name)) or ""


def download(name: str, parts: Iterable[str | bytes], content_type: str) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        parts, content_type=content_type, headers={"Content-Disposition": attachment(name)}
    )


def download_csv(name: str, text: Iterable[str]) -> StreamingHttpResponse:
    return download(name, csv_file(text), "text/csv; charset=utf-8")
