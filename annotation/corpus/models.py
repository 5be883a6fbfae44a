from django.db import models
from django.utils.translation import gettext_lazy as _

from annotation.projects.models import Project

NAME_LENGTH = 300
KEY_LENGTH = 500


class Document(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="documents")
    name = models.CharField(max_length=NAME_LENGTH)
    meta = models.JSONField(default=dict, blank=True)
    priority = models.SmallIntegerField(
        _("Priority"), default=0, help_text=_("Higher numbers are labelled first.")
    )
    table_count = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="document_name")]

    def __str__(self) -> str:
        return self.name


class Prose(models.Model):
    """Kept apart, so that lists of documents stay light."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True)
    passages = models.BinaryField()


class SourceFile(models.Model):
    """Recognises a file that is uploaded again. A PDF is kept, to show its pages."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="sources")
    name = models.TextField()
    sha256 = models.CharField(max_length=64, db_index=True)
    file = models.FileField(upload_to="sources", blank=True)


class TableManager(models.Manager["StoredTable"]):
    def get_queryset(self) -> models.QuerySet["StoredTable"]:
        return super().get_queryset().defer("content")


class StoredTable(models.Model):
    """Its content never changes. A correction makes a new row and retires this one."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="tables")
    name = models.CharField(max_length=NAME_LENGTH + 100)
    order = models.PositiveIntegerField()
    title = models.CharField(max_length=200, blank=True)
    content = models.BinaryField()
    digest = models.CharField(max_length=32)
    inherited_unit = models.CharField(max_length=200, blank=True)
    corrected_unit = models.CharField(max_length=200, blank=True)
    is_current = models.BooleanField(default=True)

    objects = TableManager()

    class Meta:
        base_manager_name = "objects"
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="table_name")]


class ValueType(models.TextChoices):
    NUMBER = "number", _("Number")
    DATE = "date", _("Date")
    TEXT = "text", _("Text")


class Key(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="keys")
    text = models.CharField(
        _("Key"),
        max_length=KEY_LENGTH,
        help_text=_("It may use a document's details: Net income {year-1}."),
    )
    description = models.TextField(_("Description"), blank=True, max_length=5000)
    value_type = models.CharField(_("Value type"), max_length=10, choices=ValueType, blank=True)
    group = models.CharField(
        _("Group"),
        max_length=KEY_LENGTH,
        blank=True,
        help_text=_("Keys for one item in other words, years or scopes share a group."),
    )
    only_where = models.JSONField(default=dict, blank=True)
    # False for a key that came with imported labels or queries, and is asked only where they say.
    everywhere = models.BooleanField(_("Ask it of every document"), default=True)
    archived = models.BooleanField(_("Archived"), default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "text"], name="key_text")]

    def __str__(self) -> str:
        return self.text


class Check(models.Model):
    """Keys whose values add up to another's, as liabilities and equity do to assets."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="checks")
    total = models.ForeignKey(Key, models.PROTECT, related_name="+", verbose_name=_("This key"))
    plus = models.ManyToManyField(Key, related_name="+", verbose_name=_("equals the sum of"))
    minus = models.ManyToManyField(Key, related_name="+", blank=True, verbose_name=_("less"))

    def __str__(self) -> str:
        added = " + ".join(key.text for key in self.plus.all())
        return f"{self.total} = {added}" + "".join(f" − {key}" for key in self.minus.all())
