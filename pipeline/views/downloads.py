import re
from collections.abc import Iterable

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header


def download(name: str, parts: Iterable[str | bytes], content_type: str) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, re.sub(r"[\x00-\x1f/\\]", "_", name)) or ""
    return StreamingHttpResponse(
        parts, content_type=content_type, headers={"Content-Disposition": disposition}
    )
