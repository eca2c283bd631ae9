"""SigLIP's embeddings of pictures and of words, which can be compared, on ONNX Runtime."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from PIL import Image
from safetensors import SafetensorError

from pipeline.errors import UserError
from pipeline.vision.networks.session import Session, open_session
from pipeline.vision.networks.sources import SIGLIP
from pipeline.vision.networks.tensors import Floats, Tensors
from pipeline.vision.networks.vocabulary import token_ids, write_vocabulary

EDITION = 1  # of the files that are built from the weights
PATCH, SIDE, WIDTH = 16, 14, 768  # pixels a patch, patches a side, numbers an embedding
TOKENS, END, PADDING = 64, 1, 0
MOST_CHARACTERS = 1000  # more than fit in the tokens
# The network's own: SCALE * cosine + BIAS is the log-odds that a text is a picture's caption.
SCALE, BIAS = 112.67, -16.77


class Network:
    """Each part is built from the weights once, kept in `folder`, and loaded on first use."""

    def __init__(self, file: Path, folder: Path) -> None:
        self.file, self.folder = file, folder
        try:
            weights = Tensors(file)
            found = np.exp(weights["logit_scale"][0]), weights["logit_bias"][0]
        except (SafetensorError, KeyError, TypeError) as error:
            raise UserError(
                f"{file} is damaged or is not SigLIP; delete it or {SIGLIP.advice}."
            ) from error
        if not np.allclose(found, (SCALE, BIAS), atol=0.01):
            raise UserError(f"{file} is another SigLIP than the one needed; {SIGLIP.advice}.")

    def features(self, picture: Image.Image) -> Floats:
        """Describe each patch of an RGB picture, squeezed into a square, row by row."""
        square = picture.resize((SIDE * PATCH,) * 2, Image.Resampling.BILINEAR, reducing_gap=2)
        pixels = (np.asarray(square, np.float32) / 127.5 - 1).reshape(SIDE, PATCH, SIDE, PATCH, 3)
        patches = pixels.transpose(0, 2, 4, 1, 3).reshape(1, SIDE * SIDE, -1)
        return self.picture_tower.run(None, {"patches": patches})[0][0]

    def embed_parts(self, features: Floats, parts: NDArray[np.bool_]) -> Floats:
        """An embedding for each row of `parts`, which marks some patches. None may be empty."""
        hidden = np.where(parts, 0, -1e4).astype(np.float32)[None, None]
        return self.picture_head.run(None, {"features": features[None], "hidden": hidden})[0][0]

    def embed_words(self, text: str) -> Floats:
        """The embedding of a text, or of its first forty words or so, with a length of 1."""
        ids = self.token_ids(text)[: TOKENS - 1]
        ids += [END] + [PADDING] * (TOKENS - 1 - len(ids))
        tokens = Tensors(self.file).rows("text_model.embeddings.token_embedding.weight", ids)
        embedding = self.words_tower.run(None, {"tokens": tokens[None]})[0].ravel()
        return embedding / np.linalg.norm(embedding)

    def token_ids(self, text: str) -> list[int]:
        # The network learnt from text in lower case.
        return token_ids(self.vocabulary, " ".join(text.lower().split())[:MOST_CHARACTERS])

    def load(self) -> list[Session]:
        return [self.words_tower, self.picture_tower, self.picture_head]

    @cached_property
    def picture_tower(self) -> Session:
        return self.session("build_picture_tower")

    @cached_property
    def picture_head(self) -> Session:
        return self.session("build_picture_head")

    @cached_property
    def words_tower(self) -> Session:
        return self.session("build_words_tower")

    @cached_property
    def vocabulary(self) -> Path:
        source = self.file.with_name("tokenizer.json")
        try:
            return self.built("vocabulary.sqlite3", lambda file: write_vocabulary(source, file))
        except (ValueError, KeyError) as error:
            raise UserError(f"{source} is damaged; delete it or {SIGLIP.advice}.") from error

    def session(self, builder: str) -> Session:
        def write(file: Path) -> None:
            from pipeline.vision.networks import siglip_graph

            file.write_bytes(getattr(siglip_graph, builder)(Tensors(self.file)))

        return open_session(self.built(f"{builder.removeprefix('build_')}.onnx", write))

    def built(self, name: str, write: Callable[[Path], None]) -> Path:
        file = self.folder / f"siglip-{EDITION}-{name}"
        self.folder.mkdir(exist_ok=True)
        with FileLock(f"{file}.lock"):
            if not file.exists():
                unfinished = file.with_suffix(".part")
                unfinished.unlink(missing_ok=True)
                write(unfinished)
                unfinished.replace(file)
        return file
