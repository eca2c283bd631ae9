"""What is kept of SigLIP's view of a photo, before any name is known."""

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image as Picture

from pipeline.vision.deep.descriptors import quantise
from pipeline.vision.networks.siglip import SIDE, Network


def look(network: Network, picture: Picture) -> NDArray[np.int8]:
    whole = np.ones((1, SIDE * SIDE), bool)
    return quantise(network.embed_parts(network.features(picture), whole)).astype(np.int8)
