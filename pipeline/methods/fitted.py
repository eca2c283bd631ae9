"""Files of fitted models."""

import hashlib
from pathlib import Path

from pipeline.errors import UserError


def version_of(file: Path, advice: str) -> str:
    try:
        return hashlib.sha256(file.read_bytes()).hexdigest()[:12]
    except OSError as error:
        raise UserError(f"{file} cannot be read; {advice}.") from error
