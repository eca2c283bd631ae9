from pipeline.views import categories, exports, images, jobs, launch, runs

app_name = "pipeline"
urlpatterns = [
    *categories.urlpatterns,
    *exports.urlpatterns,
    *launch.urlpatterns,
    *runs.urlpatterns,
    *images.urlpatterns,
    *jobs.urlpatterns,
]
