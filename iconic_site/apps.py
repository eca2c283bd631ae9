from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "iconic_site"

    def ready(self) -> None:
        import iconic_site.accounts.revoking  # noqa: F401

    def import_job_types(self) -> None:
        import iconic_site.deletion.stages
        import iconic_site.guide.demos
        import iconic_site.moving.stages  # noqa: F401
