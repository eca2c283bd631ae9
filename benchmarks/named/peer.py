"""Zero-shot SigLIP under `transformers`, as a user would write it. It runs in the peer's Python.

python peer.py DTYPE < {"files": [...], "names": [...]} > {"cosines": [[...]], "seconds": ...}
"""

import json
import sys
import time

import torch
from PIL import Image
from transformers import AutoModel, AutoProcessor

REPOSITORY, BATCH = "google/siglip2-base-patch16-224", 8

torch.set_num_threads(1)
torch.set_grad_enabled(False)
asked, dtype = json.load(sys.stdin), getattr(torch, sys.argv[1])
model = AutoModel.from_pretrained(REPOSITORY, dtype=dtype)
processor = AutoProcessor.from_pretrained(REPOSITORY)


def embed(files: list[str]) -> torch.Tensor:
    pixels = processor(
        images=[Image.open(file).convert("RGB") for file in files], return_tensors="pt"
    )
    return model.vision_model(pixels["pixel_values"].to(dtype)).pooler_output


began, files = time.process_time(), asked["files"]
photos = torch.cat([embed(files[start : start + BATCH]) for start in range(0, len(files), BATCH)])
seconds = time.process_time() - began
prompts = [f"a photo of a {name}." for name in asked["names"]]
tokens = processor(text=prompts, padding="max_length", max_length=64, return_tensors="pt")
words = model.text_model(tokens["input_ids"]).pooler_output
photos, words = (torch.nn.functional.normalize(each.float()) for each in (photos, words))
json.dump({"cosines": (words @ photos.T).tolist(), "seconds": seconds}, sys.stdout)
