"""The kinds that this release has, and what stands in for one that it lacks."""

from typing import Any, NoReturn, cast

from django.apps import apps
from django.utils.functional import SimpleLazyObject

from evaluation.kinds.base import Kind
from evaluation.models import Study
from evaluation.results import Results
from pipeline.errors import UserError


def listed_kinds() -> dict[str, Kind[Any, Any, Any]]:
    app: Any = apps.get_app_config("evaluation")
    return {kind.name: kind for kind in app.kinds()}


# Filled on first use, because the kinds import the shared code that imports this.
KINDS = cast(dict[str, Kind[Any, Any, Any]], SimpleLazyObject(listed_kinds))


class KindMissing(UserError):
    def __init__(self, name: str) -> None:
        super().__init__(f"This installation has no kind of study called “{name}”.")


class UnknownKind(Kind[None, object, Results]):
    """Its studies can be listed, paid for, closed and deleted, but not answered or analysed."""

    on_demand = True

    def __init__(self, name: str) -> None:
        self.name, self.title = name, f"Unknown kind ({name})"

    def refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise KindMissing(self.name)

    make_task = put_back = context = read_answer = refuse


def kind_of(study: Study) -> Kind[Any, Any, Any]:
    return (KINDS.get(study.kind) or UnknownKind(study.kind)).for_study(study)


def find_kind(name: str) -> Kind[Any, Any, Any]:
    if name not in KINDS:
        raise KindMissing(name)
    return KINDS[name]
