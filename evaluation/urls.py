from evaluation.kinds.boxes import views as boxes
from evaluation.kinds.cleanup import views as labels
from evaluation.kinds.ranking import page
from evaluation.views.rater import joining, pages
from evaluation.views.staff import preview, raters, results, settings, studies

app_name = "evaluation"
urlpatterns = [
    *pages.urlpatterns,
    *joining.urlpatterns,
    *studies.urlpatterns,
    *settings.urlpatterns,
    *preview.urlpatterns,
    *raters.urlpatterns,
    *results.urlpatterns,
    *page.urlpatterns,
    *labels.urlpatterns,
    *boxes.urlpatterns,
]
