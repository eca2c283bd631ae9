from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "iconic_site"

    def import_job_types(self) -> None:
        from iconic_site.deletion import stages  # noqa: F401
