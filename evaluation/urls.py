from evaluation.views import results

app_name = "evaluation"
urlpatterns = [
    *results.urlpatterns,
]
