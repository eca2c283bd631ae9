from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "iconic_site"

    def ready(self) -> None:
        """Import the module that registers deletions as a type of job."""
        from iconic_site.deletion import stages  # noqa: F401
