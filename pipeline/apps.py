from django.apps import AppConfig


class PipelineConfig(AppConfig):
    name = "pipeline"

    def ready(self) -> None:
        """Import the modules that register a type of job."""
        from pipeline import runs  # noqa: F401
        from pipeline.imports import stages, upload_jobs  # noqa: F401
        from pipeline.training import composition  # noqa: F401
