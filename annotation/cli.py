"""The `keycell` command."""

import os
import signal
import sys

from annotation.home import prepare_home

# These work on files alone, and leave no data folder behind.
FILE_COMMANDS = {"tables", "extract", "predict", "train", "pretrain", "roles", "links"}
USAGE = """usage: keycell COMMAND [--help]

  up        Start the web app and its workers.
  tables    Print the tables in documents, as JSON Lines.
  extract   Find the values of keys in documents.
  predict   Answer a file of queries on a file of tables.
  train     Train a model on labelled tables.
  pretrain  Train a model on tables that have no labels.
  roles     Give each cell of a table its role.
  links     Link phrases to the cells that they refer to.
  backup    Save the whole site to one file.
  restore   Load a backup into an empty site.
  demo      Add a project of invented reports.

`keycell help` also lists Django's commands, such as `changepassword`."""


def main() -> None:
    command = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if command in ("--help", "-h"):
        print(USAGE)
        return
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotation.settings")
    if command in FILE_COMMANDS:
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # End quietly under `| head`.
    else:
        prepare_home()
    from django.core.management import execute_from_command_line

    execute_from_command_line(["keycell", *sys.argv[1:]])
