from django.db import migrations


def mark_active(apps, schema_editor):
    active = apps.get_model("annotation", "Project").objects.values("active_model")
    apps.get_model("annotation", "ModelVersion").objects.filter(pk__in=active).update(is_active=True)
    for job in apps.get_model("annotation", "Job").objects.filter(kind__in=["train", "pretrain"]):
        job.params["of"] = "coi"
        job.save(update_fields=["params"])


class Migration(migrations.Migration):
    dependencies = [("annotation", "0002_task_kinds")]
    operations = [
        migrations.RunPython(mark_active, migrations.RunPython.noop),
        migrations.RemoveField(model_name="project", name="active_model"),
    ]
