import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0001_initial'),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name='task',
            name='task_queue',
        ),
        migrations.AddField(
            model_name='modelversion',
            name='is_active',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='modelversion',
            name='kind',
            field=models.CharField(choices=[('coi', 'Values'), ('roles', 'Cell roles'), ('links', 'Links')], default='coi', max_length=10),
        ),
        migrations.AddField(
            model_name='task',
            name='span',
            field=models.CharField(blank=True, max_length=40),
        ),
        migrations.AlterField(
            model_name='job',
            name='kind',
            field=models.CharField(choices=[('import', 'Import'), ('scan', 'Scan'), ('export', 'Export'), ('train', 'Training'), ('pretrain', 'Pre-training'), ('preview', 'Preview'), ('explain', 'Explanation'), ('suggest', 'Suggestion'), ('opinion', 'Second opinion')], max_length=10),
        ),
        migrations.AlterField(
            model_name='task',
            name='key',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='tasks', to='annotation.key'),
        ),
        migrations.AlterField(
            model_name='task',
            name='kind',
            field=models.CharField(choices=[('coi', 'Values'), ('roles', 'Cell roles'), ('links', 'Links')], default='coi', max_length=10),
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(models.F('project'), models.F('kind'), models.F('audit'), models.OrderBy(models.F('labelled'), descending=True), models.OrderBy(models.F('priority'), descending=True), models.F('rank'), models.F('first_labeller'), condition=models.Q(('state', 'open')), name='task_queue'),
        ),
        migrations.AddConstraint(
            model_name='modelversion',
            constraint=models.UniqueConstraint(condition=models.Q(('is_active', True)), fields=('project', 'kind'), name='one_active'),
        ),
        migrations.AddConstraint(
            model_name='task',
            constraint=models.UniqueConstraint(condition=models.Q(('kind', 'roles')), fields=('table',), name='one_roles'),
        ),
        migrations.AddConstraint(
            model_name='task',
            constraint=models.UniqueConstraint(condition=models.Q(('kind', 'links')), fields=('document', 'span'), name='one_task_a_phrase'),
        ),
    ]
