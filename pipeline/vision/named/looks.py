"""A photo's look: what is kept of SigLIP's view of it, before any name is known.

A look is one record, of these fields:

embedding  the whole photo's, as bytes
basis      the few directions in which the embeddings of its cells mostly lie, likewise
cells      for each cell of the glance's grid, how much it has of each direction
"""

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image as Picture

from pipeline.vision.deep.arrays import Array, unit
from pipeline.vision.deep.descriptors import GLANCE, centres, quantise
from pipeline.vision.networks.siglip import SIDE, WIDTH, Network

Looks = NDArray[np.void]

CELLS, DIRECTIONS = GLANCE.side**2, 16
RECORD = np.dtype(
    [
        ("embedding", "i1", WIDTH),
        ("basis", "i1", (DIRECTIONS, WIDTH)),
        ("cells", "<f2", (CELLS, DIRECTIONS)),
    ]
)
CELL_OF_PATCH = (centres(SIDE) * GLANCE.side).astype(int) @ [1, GLANCE.side]
PARTS = np.vstack([np.ones(SIDE**2, bool), np.arange(CELLS)[:, None] == CELL_OF_PATCH])


def look(network: Network, picture: Picture) -> Looks:
    return pack(network.embed_parts(network.features(picture), PARTS))


def pack(embeddings: Array) -> Looks:
    """From the embeddings of `PARTS`, an array of one record."""
    cells = unit(embeddings[1:])
    shares = np.linalg.eigh(cells @ cells.T).eigenvectors[:, -DIRECTIONS:]
    directions = shares.T @ cells
    record = np.zeros(1, RECORD)
    record["embedding"] = quantise(embeddings[0])
    record["basis"] = quantise(directions)
    record["cells"] = shares * np.abs(directions).max(axis=1)
    return record


def cell_embeddings(looks: Looks) -> Array:
    """(N, cells, width) unit vectors."""
    return unit(looks["cells"].astype(np.float32) @ looks["basis"].astype(np.float32))
