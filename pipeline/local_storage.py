import secrets
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class AtomicFileStorage(FileSystemStorage):
    """A folder in which a file is whole or absent, and is replaced when saved again, as on S3."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: File) -> str:
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{secrets.token_hex(8)}.partial")
        try:
            with partial.open("wb") as file:
                file.writelines(content.chunks())
            partial.replace(path)
        except BaseException:
            partial.unlink(missing_ok=True)
            raise
        return name
