from annotation.management.backups import BackupCommand
from annotation.operations import backups


class Command(BackupCommand):
    help = "Save the whole site to one file. People can go on working."
    operation, done = staticmethod(backups.back_up), "Saved"
