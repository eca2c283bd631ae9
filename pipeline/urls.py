from pipeline.views import (
    categories,
    composition,
    exports,
    images,
    imports,
    jobs,
    launch,
    picks,
    runs,
)

app_name = "pipeline"
urlpatterns = [
    *categories.urlpatterns,
    *composition.urlpatterns,
    *exports.urlpatterns,
    *launch.urlpatterns,
    *runs.urlpatterns,
    *picks.urlpatterns,
    *images.urlpatterns,
    *imports.urlpatterns,
    *jobs.urlpatterns,
]
