"""The networks' weights, from where the settings say."""

from collections.abc import Iterable
from pathlib import Path

from django.conf import settings

from pipeline.reporting import Report
from pipeline.vision.networks.weights import WeightsSource


def folder_of(source: WeightsSource) -> Path | None:
    return getattr(settings, source.setting.removeprefix("ICONIC_"))


def find(source: WeightsSource) -> Path | None:
    return source.find(folder_of(source))


def fetch(source: WeightsSource, report: Report | None = None) -> Path:
    return source.fetch(folder_of(source), report)


def to_download(sources: Iterable[WeightsSource]) -> list[WeightsSource]:
    return [each for each in dict.fromkeys(sources) if not folder_of(each) and not find(each)]
