from pipeline.models.boxes import Box, BoxImport
from pipeline.models.composition import CompositionVersion, Retraining
from pipeline.models.file_jobs import FileJob
from pipeline.models.imports import Arrival, Import
from pipeline.models.jobs import Chunk, Job
from pipeline.models.kept_out import DeletedRun, KeptOut
from pipeline.models.photos import Category, Image, Measurement, Photo
from pipeline.models.rate_limits import RequestSlot
from pipeline.models.refreshes import Refresh
from pipeline.models.runs import Cluster, Layout, Run
from pipeline.models.searches import Looking, Saving
from pipeline.models.shortlists import Decision
from pipeline.models.uploads import PicksUpload

__all__ = [
    "Arrival",
    "Box",
    "BoxImport",
    "Category",
    "Chunk",
    "Cluster",
    "CompositionVersion",
    "Decision",
    "DeletedRun",
    "FileJob",
    "Image",
    "Import",
    "Job",
    "KeptOut",
    "Layout",
    "Looking",
    "Measurement",
    "Photo",
    "PicksUpload",
    "Refresh",
    "RequestSlot",
    "Retraining",
    "Run",
    "Saving",
]
