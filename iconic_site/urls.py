from django.contrib import admin
from django.urls import include, path

from iconic_site.accounts import signing_in, team

admin.autodiscover()

urlpatterns = [
    path("", include("evaluation.urls")),
    path("", include("pipeline.urls")),
    *signing_in.urlpatterns,
    *team.urlpatterns,
    path("admin/", admin.site.urls),
]
