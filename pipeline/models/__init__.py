from pipeline.models.composition import CompositionVersion, Retraining
from pipeline.models.imports import Arrival, Import
from pipeline.models.jobs import Chunk, FileJob, Job
from pipeline.models.photos import Box, Category, Image, Measurement, Photo
from pipeline.models.rate_limits import RequestSlot
from pipeline.models.runs import Cluster, Layout, Run

__all__ = [
    "Arrival",
    "Box",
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
    "RequestSlot",
    "Retraining",
    "Run",
]
