"""Any number of distinct JPEGs, each another view of one of the data's photos."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

WEB, PHONE = 500, 4000  # pixels of the longer side
QUALITY = 90
GRAIN = 4  # grey levels of noise, without which an enlargement would decode too easily


def build(sources: list[Path], folder: Path, count: int, side: int = WEB) -> Path:
    """Fill a folder with `count` photos, unless an earlier run has."""
    if folder.exists():
        return folder
    partial = folder.with_suffix(".partial")
    partial.mkdir(parents=True, exist_ok=True)
    sources = sources[:: max(1, len(sources) // count)]
    grain = np.random.default_rng(0).normal(0, GRAIN, (side, side, 1)).astype(np.int8).repeat(3, 2)

    def write_views(index: int) -> None:
        photo = cv2.imread(str(sources[index]))
        rng = np.random.default_rng([count, index])
        for number in range(index, count, len(sources)):
            picture = view(photo, side, rng)
            noise = grain[: picture.shape[0], : picture.shape[1]]
            picture = cv2.add(picture, noise, dtype=cv2.CV_8U)
            cv2.imwrite(f"{partial}/{number}.jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write_views, range(min(count, len(sources)))))
    return partial.rename(folder)


def view(photo: np.ndarray, side: int, rng: np.random.Generator) -> np.ndarray:
    """Trim up to 15% from each edge, perhaps mirror, change the exposure, and enlarge."""
    top, bottom, left, right = (rng.uniform(0, 0.15, 4) * np.repeat(photo.shape[:2], 2)).astype(int)
    crop = photo[top : -bottom - 1, left : -right - 1]
    crop = cv2.convertScaleAbs(crop, alpha=rng.uniform(0.8, 1.1))
    crop = cv2.flip(crop, 1) if rng.random() < 0.5 else crop
    scale = side / max(crop.shape[:2])
    return cv2.resize(crop, None, fx=scale, fy=scale)
