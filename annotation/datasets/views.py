from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from annotation.datasets.models import EXPORT_METHODS
from annotation.datasets.snapshots import start_export
from annotation.pages import go, page, paged, posted, project_page
from annotation.projects.models import Member, Role


class ExportForm(forms.Form):
    method = forms.ChoiceField(label=_("Split"), choices=EXPORT_METHODS)
    name = forms.CharField(label=_("Name"), max_length=200, required=False)
    dataset = forms.BooleanField(
        label=_("Add Parquet files and a data card, for training elsewhere"), required=False
    )
    raw_labels = forms.BooleanField(label=_("Add every person's labels"), required=False)


@project_page(Role.ADMIN, "GET", "POST")
def exports(request: HttpRequest, member: Member) -> HttpResponse:
    form = ExportForm(posted(request))
    if form.is_valid():
        return go(member, "job", start_export(admin=member, **form.cleaned_data).pk)
    snapshots = member.project.snapshots.exclude(export="").order_by("-pk")
    return page(
        request, member, "datasets/exports.html", form=form, snapshots=paged(request, snapshots)
    )
