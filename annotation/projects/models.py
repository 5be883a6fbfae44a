import secrets

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _


def new_seed() -> int:
    return secrets.randbelow(2**31)


class Role(models.TextChoices):
    """Each role may do all that the one before it may."""

    ANNOTATOR = "annotator", _("Annotator")
    SENIOR = "senior", _("Senior")
    ADMIN = "admin", _("Admin")


class QueueOrder(models.TextChoices):
    UNCERTAINTY = "uncertainty", _("What the model is least sure of")
    RANDOM = "random", _("Random")
    DOCUMENT = "document", _("Document by document")


class Project(models.Model):
    name = models.CharField(_("Name"), max_length=200)
    guidelines = models.TextField(_("Guidelines"), blank=True, max_length=50_000)
    labels_per_task = models.PositiveSmallIntegerField(
        _("Labels per task"),
        default=2,
        validators=[MinValueValidator(1), MaxValueValidator(5)],
        help_text=_("Each comes from a different person. Choose 1 if you work alone."),
    )
    audit_share = models.FloatField(
        _("Audit share"),
        default=0.1,
        validators=[MinValueValidator(0), MaxValueValidator(1)],
        help_text=_("This share of new tasks is labelled with no suggestion, in random order."),
    )
    suggest_to_all = models.BooleanField(
        _("Show suggestions to every annotator"),
        default=False,
        help_text=_("Quicker, but a mistake of the model that both accept looks like agreement."),
    )
    self_review = models.BooleanField(_("Let seniors review their own labels"), default=False)
    queue_order = models.CharField(
        _("Label first"), max_length=20, choices=QueueOrder, default=QueueOrder.UNCERTAINTY
    )
    retrain_after = models.PositiveIntegerField(
        _("Retrain after this many new decisions"),
        default=0,
        help_text=_("With 0, the model is retrained only when you ask."),
    )
    seed = models.PositiveIntegerField(default=new_seed)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class Member(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="memberships")
    role = models.CharField(_("Role"), max_length=20, choices=Role, default=Role.ANNOTATOR)
    is_active = models.BooleanField(default=True)
    # Audit tasks that the member is owed, which keeps their rate steady.
    audit_credit = models.FloatField(default=0)
    # Spares the queue a search for sightings that most people never have.
    has_sightings = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership")]

    def __str__(self) -> str:
        return self.user.get_username()

    def has_role(self, role: str) -> bool:
        return Role.values.index(self.role) >= Role.values.index(role)

    @property
    def is_senior(self) -> bool:
        return self.has_role(Role.SENIOR)

    @property
    def is_admin(self) -> bool:
        return self.has_role(Role.ADMIN)


class ApiToken(models.Model):
    """Only a hash is kept, so a copy of the database opens no account."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(_("Name"), max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)


class Activity(models.Model):
    """The audit log: who did what. Labels and decisions carry their own authors."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="activity")
    member = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    task = models.ForeignKey("annotation.Task", models.SET_NULL, null=True, related_name="activity")
    action = models.CharField(max_length=40)
    detail = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)
