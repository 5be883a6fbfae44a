from annotation.management.backups import BackupCommand
from annotation.operations import backups


class Command(BackupCommand):
    help = "Load a backup into an empty site, on SQLite or PostgreSQL."
    operation, done = staticmethod(backups.restore), "Restored"
