"""Each photo's look in the cache. A look knows no name, so it serves every category and search."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from PIL.Image import Image as Picture

from pipeline.cache import Measure
from pipeline.jobs.stages import Claim, J
from pipeline.methods import weights
from pipeline.vision.networks.sources import SIGLIP

if TYPE_CHECKING:
    from pipeline.vision.networks.siglip import Network

LOOKS_A_CHUNK = 30


def network() -> "Network":
    # A worker on another machine than the first stage's may still have to download.
    return load_network(weights.fetch(SIGLIP))


@lru_cache(maxsize=1)
def load_network(file: Path) -> "Network":
    from pipeline.vision.networks.siglip import Network

    return Network(file, settings.BUILT_NETWORKS)


def fetch_weights(claim: Claim[J]) -> None:
    """Download the weights if need be, and build what reads words, for later steps to find."""
    load_network(weights.fetch(SIGLIP, claim.report)).embed_words("")


def warm_up() -> None:
    if file := weights.find(SIGLIP):
        load_network(file).load()


def look_at(picture: Picture, image_id: int) -> bytes:
    from pipeline.vision.named.looks import look

    return look(network(), picture).tobytes()


# Its head is the whole photo's embedding, as signed bytes of any length.
LOOK = Measure("look 1", look_at, at_least=224, head=768)
