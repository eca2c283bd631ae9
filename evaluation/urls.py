from evaluation.views import (
    boxes,
    drafting,
    joining,
    labels,
    preview,
    ranking,
    raters,
    results,
    studies,
    tasks,
)

app_name = "evaluation"
urlpatterns = [
    *tasks.urlpatterns,
    *joining.urlpatterns,
    *studies.urlpatterns,
    *drafting.urlpatterns,
    *preview.urlpatterns,
    *raters.urlpatterns,
    *results.urlpatterns,
    *ranking.urlpatterns,
    *labels.urlpatterns,
    *boxes.urlpatterns,
]
