"""The networks' weights, from where the settings say."""

from collections.abc import Iterable
from pathlib import Path

from django.conf import settings

from pipeline.reporting import Report
from pipeline.vision.isolation import call_apart
from pipeline.vision.networks.weights import WeightsSource


def folder_of(source: WeightsSource) -> Path | None:
    return getattr(settings, source.setting.removeprefix("ICONIC_"))


def find(source: WeightsSource) -> Path | None:
    return source.find(folder_of(source))


def fetch(source: WeightsSource, report: Report | None = None) -> Path:
    """A download gets a process of its own, since the caller may be a worker's fork."""
    return find(source) or call_apart(source.fetch, None, report=report)


def to_download(sources: Iterable[WeightsSource]) -> list[WeightsSource]:
    return [each for each in dict.fromkeys(sources) if not folder_of(each) and not find(each)]
