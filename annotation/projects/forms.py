from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.projects.models import Project, Role

SETTINGS = [
    "name", "guidelines", "labels_per_task", "audit_share", "suggest_to_all", "self_review",
    "queue_order", "retrain_after",
]  # fmt: skip


class NewProjectForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = ["name", "labels_per_task"]


class SettingsForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = SETTINGS


class MemberForm(forms.Form):
    username = forms.CharField(label=_("User name"), max_length=150)
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices)


class MemberChangeForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
    is_active = forms.BooleanField(required=False)


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What it is for"), max_length=100)
