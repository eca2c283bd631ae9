from pipeline.models.composition import CompositionVersion, Retraining
from pipeline.models.imports import Arrival, Import
from pipeline.models.jobs import Chunk, FileJob, Job
from pipeline.models.photos import Box, Category, Image, Measurement, Photo
from pipeline.models.rate_limits import RequestSlot
from pipeline.models.runs import Cluster, Layout, Run
from pipeline.models.uploads import BoxImport, PicksUpload

__all__ = [
    "Arrival",
    "Box",
    "BoxImport",
    "Category",
    "Chunk",
    "Cluster",
    "CompositionVersion",
    "FileJob",
    "Image",
    "Import",
    "Job",
    "Layout",
    "Measurement",
    "Photo",
    "PicksUpload",
    "RequestSlot",
    "Retraining",
    "Run",
]
