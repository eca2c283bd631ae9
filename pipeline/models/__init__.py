from pipeline.models.composition import CompositionVersion, Retraining
from pipeline.models.imports import Arrival, Import
from pipeline.models.jobs import Chunk, FileJob, Job
from pipeline.models.photos import Box, Category, Image, Measurement, Photo
from pipeline.models.rate_limits import Lane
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
    "Lane",
    "Layout",
    "Measurement",
    "Photo",
    "Retraining",
    "Run",
]
