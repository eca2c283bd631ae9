from django.urls import include, path

from evaluation.kinds import KINDS
from evaluation.kinds.cleanup.solo import views as solo_views
from evaluation.kinds.comparison.making import upload_views
from evaluation.kinds.comparison.viewer import image_views
from evaluation.views.rater import home, joining, lessons, pages, photos
from evaluation.views.staff import (
    invitations,
    making,
    opening,
    pay,
    preview,
    prolific,
    raters,
    results,
    settings,
    studies,
)

app_name = "evaluation"
urlpatterns = [
    *pages.urlpatterns,
    *photos.urlpatterns,
    *image_views.urlpatterns,
    *lessons.urlpatterns,
    *home.urlpatterns,
    *joining.urlpatterns,
    *studies.urlpatterns,
    *making.urlpatterns,
    *upload_views.urlpatterns,
    *settings.urlpatterns,
    *opening.urlpatterns,
    *preview.urlpatterns,
    *raters.urlpatterns,
    *invitations.urlpatterns,
    *pay.urlpatterns,
    *prolific.urlpatterns,
    *results.urlpatterns,
    *solo_views.urlpatterns,
    *(path("studies/<int:pk>/results/", include(list(kind.urls))) for kind in KINDS.values()),
]
