"""Whether a method can run now, and what it would download first."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pipeline.errors import UserError
from pipeline.methods import METHODS, weights
from pipeline.methods.base import Method
from pipeline.vision.networks.weights import WeightsSource
from pipeline.wording import listed


@dataclass(frozen=True)
class Readiness:
    missing: Sequence[WeightsSource] = ()
    fault: str = ""  # why a folder that the settings name will not do

    @property
    def is_ready(self) -> bool:
        return not self.missing and not self.fault

    @property
    def download(self) -> str:
        return sizes(self.missing)


def sizes(sources: Iterable[WeightsSource]) -> str:
    return listed([f"{source.size} ({source.repository})" for source in sources])


def readiness(*methods: Method) -> Readiness:
    sources = [source for method in methods for source in method.weights]
    try:
        for source in filter(weights.folder_of, sources):
            weights.find(source)  # raises if that folder will not do
        return Readiness(weights.to_download(sources))
    except UserError as error:
        return Readiness(fault=str(error))
    except OSError as error:
        return Readiness(fault=f"{error.filename} cannot be read ({error.strerror}).")


def network_methods() -> list[Method]:
    """Those that run a network, best first. Each picks better than any method that runs none."""
    return [method for method in METHODS.values() if method.weights]


def best_ready_method(without: str = "") -> Method | None:
    others = (method for method in network_methods() if method.name != without)
    return next((method for method in others if readiness(method).is_ready), None)
