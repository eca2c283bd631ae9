from pipeline.views import (
    categories,
    composition,
    exports,
    images,
    imports,
    jobs,
    launch,
    own_picks,
    runs,
)

app_name = "pipeline"
urlpatterns = [
    *categories.urlpatterns,
    *composition.urlpatterns,
    *exports.urlpatterns,
    *launch.urlpatterns,
    *runs.urlpatterns,
    *own_picks.urlpatterns,
    *images.urlpatterns,
    *imports.urlpatterns,
    *jobs.urlpatterns,
]
