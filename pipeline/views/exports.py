from django.http import HttpRequest, StreamingHttpResponse
from django.urls import re_path

from pipeline.exports import TABLES
from pipeline.models import Category
from pipeline.views.downloads import download_csv


def export(request: HttpRequest, table: str) -> StreamingHttpResponse:
    categories = Category.objects.all()
    if (category := request.GET.get("category", "")).isdecimal():
        categories = categories.filter(pk=category)
    return download_csv(f"{table}.csv", TABLES[table](list(categories)))


urlpatterns = [re_path(rf"^exports/(?P<table>{'|'.join(TABLES)})\.csv$", export, name="export")]
