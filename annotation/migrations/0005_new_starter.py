from django.db import migrations


def suspend_auto_accept(apps, schema_editor):
    """This release has a new starter model, and a certificate holds only for the old one."""
    policies = apps.get_model("annotation", "AutoAccept").objects.filter(
        state__in=["certifying", "active"], version__source="starter"
    )
    tasks = apps.get_model("annotation", "Task").objects
    unserved = tasks.filter(samples__policy__in=policies, state="open", slots=None)
    tasks.filter(pk__in=unserved.values("pk")).update(blind=False, priority=0)
    policies.update(state="suspended", reason="The model changed.")


class Migration(migrations.Migration):
    dependencies = [("annotation", "0004_worker")]
    operations = [migrations.RunPython(suspend_auto_accept, migrations.RunPython.noop)]
