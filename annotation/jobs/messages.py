"""What workers store in English, listed so that pages can show it translated."""

from django.utils.translation import gettext_noop as _

STAGES = (
    _("Reading documents"), _("Storing keys"), _("Storing tables"), _("Storing documents"),
    _("Storing labels"), _("Storing tasks"), _("Suggesting cells"), _("Freezing the decisions"),
    _("Writing tables"), _("Writing the data set"), _("Loading the tables"), _("Reading the text"),
    _("Scoring"), _("Matching triples"), _("Making keys from headers"),
)  # fmt: skip
RULES = (_("triples in relational tables"), _("triples in infoboxes"), _("keys made from headers"))
