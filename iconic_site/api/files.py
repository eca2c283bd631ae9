"""Replies that are files, in the schema."""

from typing import Any

BINARY = {"schema": {"type": "string", "format": "binary"}}


def sends(*content_types: str) -> dict[str, Any]:
    """The `openapi_extra` of an endpoint that returns a file of one of these types."""
    content = dict.fromkeys(content_types, BINARY)
    return {"responses": {200: {"description": "The file.", "content": content}}}
