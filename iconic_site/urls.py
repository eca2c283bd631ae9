from django.contrib import admin
from django.urls import include, path

from iconic_site.accounts import login, team
from iconic_site.api import urls as api
from iconic_site.deletion import views as deletion
from iconic_site.guide import views as guide
from iconic_site.moving import views as moving
from iconic_site.serving import health

admin.autodiscover()

urlpatterns = [
    path("", include("evaluation.urls")),
    *api.urlpatterns,
    path("", include("pipeline.urls")),
    *deletion.urlpatterns,
    *guide.urlpatterns,
    *moving.urlpatterns,
    *health.urlpatterns,
    *login.urlpatterns,
    *team.urlpatterns,
    path("admin/", admin.site.urls),
]
handler400 = "evaluation.views.rater.errors.bad_request"
handler403 = "evaluation.views.rater.errors.forbidden"
handler404 = "evaluation.views.rater.errors.not_found"
handler500 = "evaluation.views.rater.errors.server_error"
