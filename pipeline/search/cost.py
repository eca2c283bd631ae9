"""What looking at photos would cost, to be said before it starts."""

from dataclasses import dataclass
from math import ceil

from pipeline.methods import weights
from pipeline.methods.named.looks import LOOK
from pipeline.methods.readiness import sizes
from pipeline.models import Category
from pipeline.search.likeness import glance_key
from pipeline.search.pools import count_without
from pipeline.vision.networks.sources import DINOV2_SMALL, SIGLIP
from pipeline.wording import counted

SECONDS_A_GLANCE, SECONDS_A_LOOK = 0.01, 0.08  # on one core
SECONDS_TO_START = 5


@dataclass(frozen=True)
class Cost:
    """Of looking at some photos, in words to show before it starts."""

    photos: int
    glance_only: bool = False

    @property
    def time(self) -> str:
        each = SECONDS_A_GLANCE + (0 if self.glance_only else SECONDS_A_LOOK)
        seconds = SECONDS_TO_START + self.photos * each
        if seconds < 60:
            return f"about {5 * round(seconds / 5)} seconds"
        if seconds < 2 * 3600:
            return f"about {counted(round(seconds / 60), 'minute')} on one core"
        return f"about {ceil(seconds / 3600)} hours on one core"

    @property
    def download(self) -> str:
        """A sentence, or nothing if the weights are here."""
        needed = [DINOV2_SMALL] if self.glance_only else [SIGLIP, DINOV2_SMALL]
        missing = weights.to_download(needed)
        if not missing or not (self.photos or SIGLIP in missing):  # it alone reads the words
            return ""
        return f"This first downloads {sizes(missing)} from huggingface.co."

    @property
    def sentences(self) -> str:
        looking = f"Looking at {counted(self.photos, 'photo')}, which takes {self.time}."
        return f"{looking if self.photos else ''} {self.download}".strip()


def cost_of_looking(category: Category | None, glance_only: bool = False) -> Cost:
    key = glance_key() if glance_only else LOOK.head_key
    return Cost(count_without(key, category), glance_only)
