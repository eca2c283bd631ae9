"""The forms that start an import. Each `launch` raises UserError if it cannot."""

from functools import cached_property
from pathlib import Path
from typing import Any

from django import forms
from django.conf import settings

from pipeline.errors import UserError
from pipeline.imports.launch import launch_listed_path, launch_upload
from pipeline.jobs import scratch
from pipeline.models import Import
from pipeline.names import LONGEST_CATEGORY
from pipeline.views.kept_files import SentFiles


def category_field(if_empty: str) -> forms.CharField:
    return forms.CharField(
        required=False,
        max_length=LONGEST_CATEGORY,
        help_text=f"Optional. Left empty, {if_empty}.",
        widget=forms.TextInput({"list": "categories", "autocomplete": "off"}),
    )


class BatchForm(forms.Form):
    token = forms.RegexField(f"^{scratch.TOKEN}$")
    number = forms.IntegerField(min_value=0)


class UploadForm(forms.Form):
    category = category_field("each sub-folder becomes a category, or a manifest decides")

    @cached_property
    def sent(self) -> dict[str, Any]:
        return SentFiles(self.data, self.files).keep()

    def launch(self) -> Import:
        token, batches = self.sent["token"], self.sent["batches"]
        if not (token and batches):
            raise UserError("No file came with the form; choose some.")
        return launch_upload(token, batches, self.cleaned_data["category"])


class FolderForm(forms.Form):
    folder = forms.ChoiceField()
    inside = forms.CharField(
        label="Path inside it",
        required=False,
        max_length=1000,
        help_text="Optional: a sub-folder, an archive or a manifest.",
    )
    category = category_field("each sub-folder becomes a category, or a manifest decides")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.folders = [str(folder) for folder in settings.IMPORT_FOLDERS]
        self.fields["folder"] = forms.ChoiceField(choices=[(each, each) for each in self.folders])

    def launch(self) -> Import:
        path = Path(self.cleaned_data["folder"], self.cleaned_data["inside"])
        return launch_listed_path(path, self.cleaned_data["category"])
