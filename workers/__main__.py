"""Runs one worker, on the queues that are named or on all of them."""

import argparse
import os
import warnings

from annotation.home import prepare_home


def main() -> None:
    parser = argparse.ArgumentParser("python -m workers", description=__doc__)
    parser.add_argument("queues", nargs="*", help="interactive, batch or train")
    parser.add_argument("--background", action="store_true", help="let the web server go first")
    options = parser.parse_args()
    prepare_home()
    # Celery's warning about root is for brokers that carry pickles. Ours carries job ids in JSON.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")

    from workers.app import app  # isort: skip (It sets Django up.)
    from annotation.jobs.models import QUEUES

    queues = options.queues or list(QUEUES)
    if unknown := set(queues) - QUEUES.keys():
        parser.error(f"unknown queue: {', '.join(unknown)}")
    if options.background and "interactive" not in queues:
        os.nice(15 if "train" in queues else 5)
    # Solo, because CUDA does not survive a fork.
    flags = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.start(["--quiet", "worker", "--queues", ",".join(queues), *flags])


main()
