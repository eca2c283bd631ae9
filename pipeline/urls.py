from pipeline.views import (
    boxes,
    categories,
    composition,
    exports,
    images,
    imports,
    jobs,
    kept_out,
    launch,
    picks,
    runs,
)

app_name = "pipeline"
urlpatterns = [
    *boxes.urlpatterns,
    *categories.urlpatterns,
    *composition.urlpatterns,
    *exports.urlpatterns,
    *launch.urlpatterns,
    *runs.urlpatterns,
    *picks.urlpatterns,
    *images.urlpatterns,
    *imports.urlpatterns,
    *jobs.urlpatterns,
    *kept_out.urlpatterns,
]
