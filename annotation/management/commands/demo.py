from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError

from annotation.demo.project import create_demo


class Command(BaseCommand):
    help = "Add a project of invented reports, with keys and some conflicts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", default="admin", help="the site administrator who runs it")

    def handle(self, *args: Any, **options: Any) -> None:
        user = User.objects.filter(username=options["user"], is_superuser=True).first()
        if user is None:
            raise CommandError(f"There is no site administrator named {options['user']!r}.")
        self.stdout.write(f"Added “{create_demo(user=user).project}”.")
