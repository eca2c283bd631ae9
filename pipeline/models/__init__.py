from pipeline.models.composition import CompositionVersion, Retraining
from pipeline.models.jobs import Chunk, Job
from pipeline.models.photos import Box, Category, Image, Measurement, Photo
from pipeline.models.runs import Cluster, Layout, Run

__all__ = [
    "Box",
    "Category",
    "Chunk",
    "Cluster",
    "CompositionVersion",
    "Image",
    "Job",
    "Layout",
    "Measurement",
    "Photo",
    "Retraining",
    "Run",
]
