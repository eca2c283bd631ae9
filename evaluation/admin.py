from django.apps import apps
from django.contrib import admin

from pipeline.admin import RecordAdmin

admin.site.register(list(apps.get_app_config("evaluation").get_models()), RecordAdmin)
