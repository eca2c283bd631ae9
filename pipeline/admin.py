from typing import Any

from django.apps import apps
from django.contrib import admin
from django.http import HttpRequest

from pipeline.models import Run


class RecordAdmin(admin.ModelAdmin):
    """For looking only: the site's own pages keep the rules that a raw edit would break."""

    show_full_result_count = False

    def get_list_select_related(self, request: HttpRequest) -> Any:
        return ["category"] if self.model is Run else False  # a run's name includes it

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


admin.site.register(list(apps.get_app_config("pipeline").get_models()), RecordAdmin)
