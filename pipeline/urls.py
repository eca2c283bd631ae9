from pipeline.views import (
    boxes,
    categories,
    composition,
    exports,
    home,
    images,
    imports,
    jobs,
    kept_out,
    launch,
    picks,
    pool,
    runs,
)

app_name = "pipeline"
urlpatterns = [
    *boxes.urlpatterns,
    *categories.urlpatterns,
    *composition.urlpatterns,
    *exports.urlpatterns,
    *home.urlpatterns,
    *pool.urlpatterns,
    *launch.urlpatterns,
    *runs.urlpatterns,
    *picks.urlpatterns,
    *images.urlpatterns,
    *imports.urlpatterns,
    *jobs.urlpatterns,
    *kept_out.urlpatterns,
]
