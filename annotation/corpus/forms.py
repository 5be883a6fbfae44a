from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.corpus.corrections import OPERATIONS
from annotation.corpus.models import NAME_LENGTH, Check, Key
from annotation.pages import PositionField
from annotation.projects.models import Project
from annotation.reports.results import sheet_keys


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        return [forms.FileField.clean(self, file, initial) for file in data or [None]]


class DetailsField(forms.CharField):
    """A `name = value` on each line."""

    widget = forms.Textarea(attrs={"rows": 3, "placeholder": "year = 2020"})

    def prepare_value(self, value: Any) -> Any:
        return (
            "\n".join(f"{k} = {v}" for k, v in value.items()) if isinstance(value, dict) else value
        )

    def clean(self, value: Any) -> dict[str, str]:
        lines = [line.partition("=") for line in super().clean(value).splitlines() if line.strip()]
        if not all(name.strip() and equals for name, equals, _value in lines):
            raise forms.ValidationError(_("Write each line as name = value."))
        return {name.strip(): text.strip() for name, _equals, text in lines}


class UploadForm(forms.Form):
    uploads = FilesField(label=_("Choose files, or drop them here"), allow_empty_file=True)
    group = forms.ChoiceField(
        label=_("One document is"),
        choices=[
            ("file", _("each file")),
            ("folder", _("each folder in a ZIP")),
            ("all", _("all the files together")),
        ],
    )
    name = forms.CharField(label=_("Name, if together"), max_length=NAME_LENGTH, required=False)
    company = forms.CharField(label=_("Company"), max_length=300, required=False)
    year = forms.IntegerField(label=_("Year"), min_value=1000, max_value=9999, required=False)


class DocumentForm(forms.Form):
    meta = DetailsField(label=_("Details"), required=False, max_length=5000)
    priority = forms.IntegerField(
        label=_("Priority"),
        min_value=-1000,
        max_value=1000,
        help_text=_("Higher numbers are labelled first."),
    )


class NewKeysForm(forms.Form):
    text = forms.CharField(
        label=_("Keys, one on each line"),
        widget=forms.Textarea(attrs={"rows": 5, "placeholder": "Net income [{year}|{year-1}]"}),
        required=False,
        help_text=_("{year} is the document's year. [a|b] makes a key for each choice."),
    )
    file = forms.FileField(
        label=_("Or a list"),
        required=False,
        help_text=_(
            "Plain lines, or CSV or XLSX with the columns key, description, group and type."
        ),
    )


class KeyForm(forms.ModelForm):
    only_where = DetailsField(
        label=_("Only for documents with these details"), required=False, max_length=5000
    )
    labels_hold = forms.NullBooleanField(
        label=_("If you reword it, do its labels still hold?"),
        widget=forms.Select(
            choices=[("", "—"), ("True", _("Yes, keep them")), ("False", _("No, label it again"))]
        ),
    )

    class Meta:
        model = Key
        fields = [
            "text",
            "labels_hold",
            "description",
            "value_type",
            "group",
            "only_where",
            "everywhere",
            "archived",
        ]
        widgets = {"description": forms.Textarea(attrs={"rows": 3})}


class CheckForm(forms.ModelForm):
    class Meta:
        model = Check
        fields = ["total", "plus", "minus"]

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        for field in self.fields.values():
            field.queryset = sheet_keys(project)  # type: ignore[attr-defined]


class CorrectionForm(forms.Form):
    operation = forms.ChoiceField(choices=[(name, name) for name in OPERATIONS])
    cell = PositionField(required=False)
    to = PositionField(required=False)
    text = forms.CharField(max_length=10_000, required=False)
