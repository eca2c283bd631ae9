"""Photos that were deleted, moved or erased stay out until an admin lets them in again."""

from django.db.models import Q, QuerySet

from pipeline.models import Image, KeptOut, Photo
from pipeline.vision.fingerprint import Fingerprint
from pipeline.vision.lookalikes import Lookalikes

Reason = KeptOut.Reason

WHAT_HAPPENED = {
    Reason.DELETED.value: "deleted from this category",
    Reason.MOVED.value: "moved out of this category",
    Reason.ERASED.value: "erased",
}


def record_of(
    image: Image, source: str, url: str, reason: Reason, category_id: int | None
) -> KeptOut:
    """Unsaved. Of the picture it keeps only the 64 colours of its fingerprint."""
    return KeptOut(
        reason=reason,
        category_id=category_id,
        source=source,
        url=url,
        sha256=image.sha256,
        fingerprint=image.fingerprint,
        width=image.width,
        height=image.height,
    )


def let_in(records: QuerySet[KeptOut]) -> int:
    """The photos come back when their source is next added."""
    return records.delete()[0]


class Gate:
    """Says why a picture may not enter a category or, without one, the site."""

    def __init__(self, category_id: int | None = None) -> None:
        records = list(
            KeptOut.objects.filter(Q(reason=Reason.ERASED) | Q(category=category_id or 0))
        )
        self._by_hash = {each.sha256: each for each in records}
        self._by_name = {each.source: each for each in records}
        self._by_name_alone = {each.source: each for each in records if not each.sha256}
        self._pictured = [each for each in records if each.fingerprint]
        self._lookalikes = Lookalikes(list(map(_fingerprint, self._pictured)))
        pool = Photo.objects.filter(category=category_id, pooled=True)
        self._inside = set(pool.values_list("image__sha256", flat=True) if records else ())

    def refusal(
        self, sha256: str, picture: Fingerprint | None = None, source: str = ""
    ) -> str | None:
        """The same file or, with `picture`, a resized or recompressed copy."""
        if sha256 in self._inside:
            return None
        if record := self._by_hash.get(sha256) or self._by_name_alone.get(source):
            return _sentence("It was", record)
        if picture and picture.pixels and self._pictured:
            for index in self._lookalikes.near(picture):
                record = self._pictured[index]
                return _sentence(f"It looks the same as {record.source}, which was", record)
        return None

    def refusal_by_name(self, source: str) -> str | None:
        """For a name that comes without a file."""
        return _sentence("It was", self._by_name[source]) if source in self._by_name else None


def _fingerprint(record: KeptOut) -> Fingerprint:
    return Fingerprint(bytes(record.fingerprint), record.width, record.height)


def _sentence(subject: str, record: KeptOut) -> str:
    return (
        f"{subject} {WHAT_HAPPENED[record.reason]} on {record.created:%Y-%m-%d}; "
        "an admin can let it in again under “Kept out”, or with `iconic readmit`."
    )
