"""Replies that are files."""

from typing import Any

from django.http import StreamingHttpResponse

from pipeline.exports import Table
from pipeline.tables.columns import CONTENT_TYPE, column_lines
from pipeline.views.downloads import download, download_csv

BINARY = {"schema": {"type": "string", "format": "binary"}}
TABLE_TYPES = ("text/csv", CONTENT_TYPE)


def sends(*content_types: str) -> dict[str, Any]:
    """The `openapi_extra` of an endpoint that returns a file of one of these types."""
    content = dict.fromkeys(content_types, BINARY)
    return {"responses": {200: {"description": "The file.", "content": content}}}


def table_response(name: str, table: Table, format: str) -> StreamingHttpResponse:
    if format == "csv":
        return download_csv(f"{name}.csv", table.csv())
    return download(f"{name}.jsonl", column_lines(*table), CONTENT_TYPE)
