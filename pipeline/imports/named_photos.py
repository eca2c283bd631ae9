"""Which of a category's photos a table of picks means by a name."""

from collections import defaultdict

from pipeline.categories.kept_out import Gate
from pipeline.models import Layout, Photo, Run
from pipeline.models.runs import LISTED_NAME
from pipeline.names import Spellings, path_key
from pipeline.sources.files.picks import Pick


class NamedPhotos:
    """The names that its photos were added under, and those that uploads gave them."""

    def __init__(self, category: str, category_id: int | None) -> None:
        self.category = category
        # Hashes by name: in the pool, in each method's latest upload, and anywhere at all.
        self.pooled: dict[str, set[str]] = defaultdict(set)
        self.latest: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self.any: dict[str, set[str]] = defaultdict(set)
        photos = Photo.objects.filter(category=category_id)
        for name, sha256, pooled in photos.values_list("source", "image__sha256", "pooled"):
            self.any[name].add(sha256)
            if pooled:
                self.pooled[name].add(sha256)
        uploads = Run.objects.done().filter(category=category_id, is_uploaded=True)
        current = dict(uploads.current().values_list("pk", "method"))
        layouts = Layout.objects.filter(run__in=uploads)
        for run, name, sha256 in layouts.values_list("run", LISTED_NAME, "photo__image__sha256"):
            self.any[name].add(sha256)
            if run in current:
                self.latest[name][current[run]].add(sha256)
        self.names = Spellings(self.any, path_key)

    def refusal(self, pick: Pick, gate: Gate) -> str | None:
        """Why its photo is kept out, as when the table was exported before a deletion."""
        if pick.sha256 and (refusal := gate.refusal(pick.sha256)):
            return refusal
        return None if self.names.find(pick.source) else gate.refusal_by_name(pick.source)

    def hash_of(self, pick: Pick, method: str) -> str:
        if (name := self.names.find(pick.source)) is None:
            advice = pick.place.name
            raise pick.error(f"“{pick.source}” is not a photo of “{self.category}”. {advice}")
        if pick.sha256 in self.any[name]:
            return pick.sha256
        uploads = self.latest[name]
        meant = (self.pooled[name] | uploads[method]) or set().union(*uploads.values())
        if len(meant := meant or self.any[name]) > 1:
            raise pick.error(
                f"more than one photo of “{self.category}” is called “{name}”; "
                "add its sha256 from an export in a column of that name, or zip it with the table"
            )
        return next(iter(meant))
