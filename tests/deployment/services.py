"""The team set-up on loopback. The web server and each worker have folders of their own."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import boto3
import psycopg
import pytest
import requests

from benchmarks.server import KEYCELL
from tests.live.conftest import wait_until

QUEUES = {"worker": ["interactive", "batch"], "trainer": ["train"]}


def program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return shutil.which(name) or (debian and debian[-1]) or pytest.skip(f"{name} is not on PATH.")


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [own.getsockname()[1] for own in sockets]
    for own in sockets:
        own.close()
    return ports


def succeeds(action):
    def attempt():
        with suppress(Exception):
            return action() is not False

    wait_until(attempt, 120)


class Deployment:
    def __init__(self, **env):
        self.folder, self.running = Path(tempfile.mkdtemp()), {}
        database, broker, storage, web, *others = free_ports(11)
        self.url, self.storage = f"http://127.0.0.1:{web}", f"http://127.0.0.1:{storage}"
        options = {"endpoint_url": self.storage, "bucket_name": "keycell"}
        self.env = os.environ | {
            "DJANGO_SETTINGS_MODULE": "annotation.settings",
            "DATABASE_URL": f"postgres://keycell@127.0.0.1:{database}/postgres",
            "CELERY_BROKER_URL": f"redis://127.0.0.1:{broker}/0",
            "KEYCELL_STORAGE": json.dumps(
                {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
            ),
            "AWS_ACCESS_KEY_ID": "keycell",
            "AWS_SECRET_ACCESS_KEY": "scratch",
            "AWS_EC2_METADATA_DISABLED": "true",
            "KEYCELL_LOG_FORMAT": "json",
            **env,
        }
        self.postgres = Path(program("initdb")).resolve().parent
        names = (
            "master.port",
            "master.port.grpc",
            "volume.port",
            "volume.port.grpc",
            "filer.port",
            "filer.port.grpc",
            "s3.port.grpc",
        )
        self.commands = {
            "database": [self.postgres / "postgres", "-D.", "-h127.0.0.1", f"-p{database}", "-k."],
            "broker": [program("redis-server"), "--bind", "127.0.0.1", "--port", str(broker)],
            "storage": [
                program("weed"), "server", "-s3", "-dir=.", "-ip=127.0.0.1", f"-s3.port={storage}",
                "-master.volumeSizeLimitMB=64", "-volume.max=50", "-ip.bind=127.0.0.1",
                "-master.telemetry=false", "-s3.port.iceberg=0",
                *(f"-{name}={port}" for name, port in zip(names, others, strict=True)),
            ],
            "web": [*KEYCELL, "up", "--no-workers", "--port", str(web)],
            **{name: [sys.executable, "-m", "workers", *own] for name, own in QUEUES.items()},
        }  # fmt: skip

    def _options(self, name):
        home = self.folder / name
        home.mkdir(mode=0o700, exist_ok=True)
        options = {
            "cwd": home,
            "env": self.env | {"KEYCELL_HOME": str(home), "KEYCELL_CACHE": str(home)},
        }
        if name == "database" and os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            self.folder.chmod(0o755)
            shutil.chown(home, "postgres")
            options["user"] = "postgres"
        return options

    def start(self, name):
        with (self.folder / f"{name}.log").open("ab") as log:
            self.running[name] = subprocess.Popen(
                self.commands[name],
                stdout=subprocess.DEVNULL,
                stderr=log,
                start_new_session=True,
                **self._options(name),
            )
        if name == "database":
            succeeds(lambda: self.sql("SELECT 1"))
        elif name == "web":
            succeeds(lambda: requests.get(f"{self.url}/health/", timeout=5).ok)

    def kill(self, name):
        """PostgreSQL's children each have a session, and only a crash of its own ends them all."""
        process = self.running.pop(name)
        os.killpg(process.pid, signal.SIGQUIT if name == "database" else signal.SIGKILL)
        process.wait()

    def keycell(self, *arguments, **env):
        options = self._options("command")
        options["env"] |= env
        return subprocess.run(
            [*KEYCELL, *arguments], check=True, stdout=subprocess.PIPE, text=True, **options
        ).stdout

    def sql(self, query):
        with psycopg.connect(self.env["DATABASE_URL"], autocommit=True) as connection:
            cursor = connection.execute(query)
            return cursor.fetchall() if cursor.description else None

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def up(self):
        initdb = [
            self.postgres / "initdb",
            "-D.",
            "-Ukeycell",
            "-Atrust",
            "-EUTF8",
            "--locale=C.UTF-8",
        ]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **self._options("database"))
        for name in ("storage", "broker", "database", "web", *QUEUES):
            self.start(name)
        keys = {"aws_access_key_id": "keycell", "aws_secret_access_key": "scratch"}
        succeeds(
            lambda: boto3.client("s3", endpoint_url=self.storage, **keys).create_bucket(
                Bucket="keycell"
            )
        )
        succeeds(lambda: requests.get(f"{self.url}/health/all/", timeout=20).ok)

    def down(self):
        for name in list(self.running):
            self.kill(name)
        shutil.rmtree(self.folder, ignore_errors=True)
