from django.contrib import admin
from django.urls import include, path

from iconic_site.accounts import signing_in, team
from iconic_site.deleting import views as deleting
from iconic_site.serving import health

admin.autodiscover()

urlpatterns = [
    path("", include("evaluation.urls")),
    path("", include("pipeline.urls")),
    *deleting.urlpatterns,
    *health.urlpatterns,
    *signing_in.urlpatterns,
    *team.urlpatterns,
    path("admin/", admin.site.urls),
]
