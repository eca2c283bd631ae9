from django.apps import AppConfig


class PipelineConfig(AppConfig):
    name = "pipeline"

    def import_job_types(self) -> None:
        from pipeline import runs  # noqa: F401
        from pipeline.imports import box_job, picks_job, refresh, stages  # noqa: F401
        from pipeline.search import looking, saving  # noqa: F401
        from pipeline.training import composition  # noqa: F401
