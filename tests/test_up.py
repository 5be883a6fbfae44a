import os
import re
import signal
import subprocess

import pytest

from benchmarks.server import Client, running


def test_the_first_run_prints_a_password_and_ctrl_c_stops_every_process(tmp_path):
    env = {"KEYCELL_HOME": str(tmp_path / "home"), "DATABASE_URL": "", "CELERY_BROKER_URL": ""}
    with running(env=env, stdout=subprocess.PIPE) as server:
        assert b"Sign in" in Client(server, "").send("/sign-in/")
        os.killpg(server.process.pid, signal.SIGINT)
        printed = server.process.communicate(timeout=20)[0].decode()
        with pytest.raises(ProcessLookupError):
            os.killpg(server.process.pid, 0)
    assert re.search(r"admin  with the password  \S{17} ", printed)
    assert (tmp_path / "home" / "secret-key").stat().st_mode & 0o077 == 0
