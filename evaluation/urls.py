from evaluation.views import ranking, results

app_name = "evaluation"
urlpatterns = [
    *results.urlpatterns,
    *ranking.urlpatterns,
]
