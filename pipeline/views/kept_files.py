"""A browser cannot put a chosen file back in a refused form, so the server keeps it for a day."""

import re
from contextlib import suppress
from typing import Any, ClassVar

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.datastructures import MultiValueDict
from django.utils.safestring import SafeString

from pipeline.errors import UserError
from pipeline.imports.launch import receive_batch
from pipeline.imports.staging import require_batches, uploaded_files
from pipeline.jobs import scratch
from pipeline.wording import counted, listed

KEPT = "-kept"  # ends the name of the box that stands for a field's kept file
FILE, NAME = "file", "name"  # its working files


class KeptFileInput(forms.FileInput):
    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        """A form that is shown with a file in it has been refused."""
        if not (token := _keep(value) if value and value.size else ""):
            return super().render(name, value, attrs, renderer)
        box = {"name": name + KEPT, "token": token, "files": value.name}
        chooser = super().render(name, value, {**(attrs or {}), "required": False}, renderer)
        return render_to_string("parts/kept_files.html", box) + chooser


class KeptFileField(forms.FileField):
    """Give its form `with_kept_files(request)`."""

    widget = KeptFileInput

    def bound_data(self, data: Any, initial: Any) -> Any:
        return data


def _keep(file: UploadedFile) -> str:
    with suppress(OSError):  # a full disk, which may be why the form was refused
        scratch.save_file(token := scratch.new_token(), FILE, file)
        scratch.save_json(token, NAME, file.name)
        return token
    return ""


def with_kept_files(request: HttpRequest) -> MultiValueDict[str, UploadedFile] | None:
    """The request's files, among which those that were kept and not replaced."""
    for box, token in request.POST.items():
        field, token = box.removesuffix(KEPT), str(token)
        is_wanted = field != box and field not in request.FILES
        if is_wanted and re.fullmatch(scratch.TOKEN, token) and NAME in scratch.names(token):
            file: Any = scratch.open_file(token, FILE)
            request.FILES[field] = UploadedFile(
                file, scratch.read_json(token, NAME), size=file.size
            )
    return request.FILES or None


class SentFiles(forms.Form):
    """Script sends many files ahead, in batches. Without it they come with the form."""

    TOKENS: ClassVar = {"files": "token"}  # each input, and the field that says where its files lie

    token = forms.RegexField(f"^{scratch.TOKEN}$", required=False)
    batches = forms.IntegerField(min_value=1, max_value=10**6, required=False)

    def keep(self) -> dict[str, Any]:
        """Keep those that came with the form, and say where all that are still kept lie."""
        self.is_valid()
        sent: dict[str, Any] = {name: self.cleaned_data.get(name) for name in self.fields}
        for field, token in self.TOKENS.items():
            if files := self.files.getlist(field) if self.files else []:
                sent[token] = scratch.new_token()
                receive_batch(sent[token], 0, [(file.name or "", file) for file in files])
                sent["batches"] = 1 if field == "files" else sent["batches"]
        return sent


def files_in_words(token: str | None, batches: int | None = 1) -> str:
    """What an upload holds. Empty unless all of it is still kept."""
    if not (token and batches):
        return ""
    try:
        require_batches(token, batches)
        paths = [path for path, _ in uploaded_files(token, batches)]
    except UserError:
        return ""
    tops = list(dict.fromkeys("".join(path.partition("/")[:2]) for path in paths))
    return f"{counted(len(paths), 'file')} ({listed(tops)})" if paths[1:] else "".join(paths)
