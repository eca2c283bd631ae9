"""The forms that start an import. Each `launch` raises UserError if it cannot."""

from pathlib import Path
from typing import Any

from django import forms
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from pipeline.errors import UserError
from pipeline.imports.launch import (
    DEFAULT_COUNT,
    launch_listed_path,
    launch_search,
    launch_upload,
    receive_batch,
)
from pipeline.jobs import scratch
from pipeline.models import Import
from pipeline.names import LONGEST_CATEGORY
from pipeline.sources.services import SERVICES
from pipeline.sources.services.base import Search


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
    """Script sends the files ahead in batches. Without it they come with the form."""

    category = category_field("each sub-folder becomes a category, or a manifest decides")
    token = forms.RegexField(f"^{scratch.TOKEN}$", required=False, widget=forms.HiddenInput)
    batches = forms.IntegerField(min_value=1, required=False, widget=forms.HiddenInput)

    def launch(self) -> Import:
        token, batches = self.cleaned_data["token"], self.cleaned_data["batches"]
        if not (token and batches):
            files: list[UploadedFile] = self.files.getlist("files")
            if not files:
                raise UserError("No file came with the form; choose some.")
            token, batches = scratch.new_token(), 1
            receive_batch(token, 0, [(file.name or "", file) for file in files])
        return launch_upload(token, batches, self.cleaned_data["category"])


class SearchForm(forms.Form):
    words = forms.CharField(
        label="Search for",
        max_length=LONGEST_CATEGORY,
        widget=forms.TextInput({"placeholder": "lighthouse"}),
    )
    service = forms.ChoiceField(
        label="Source",
        choices=[(service.name, service.label) for service in SERVICES.values()],
        initial="commons",
        widget=forms.RadioSelect,
    )
    key = forms.CharField(
        label="Flickr API key",
        required=False,
        max_length=200,
        help_text="Kept only until the import ends. Leave it empty if the operator has set one.",
        widget=forms.TextInput({"autocomplete": "off"}),
    )
    count = forms.IntegerField(
        label="Photos",
        min_value=1,
        initial=DEFAULT_COUNT,
        help_text="Up to 10,000 from Commons, and 100,000 from the others.",
    )
    category = category_field("the words name it")
    any_licence = forms.BooleanField(
        label="Include photos without an open licence",
        required=False,
        help_text="Open means public domain, CC0, CC BY or CC BY-SA.",
    )

    def launch(self) -> Import:
        given = self.cleaned_data
        search = Search(given["words"], given["count"], given["any_licence"], given["key"])
        return launch_search(given["service"], search, given["category"])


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
