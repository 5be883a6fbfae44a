"""A wheel, and a git URL, each installed into a clean environment outside the checkout."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from annotation.demo.reports import report
from tests.deployment.services import free_ports, succeeds
from tests.ufo import with_links

ROOT = Path(__file__).parents[2]
TORCH = re.search(r"^torch==.*", (ROOT / "requirements.txt").read_text(), re.M)[0]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_keycell_runs(source, tmp_path, monkeypatch):
    def run(*command):
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("This is not a git checkout.")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KEYCELL_HOME", str(tmp_path / "home"))
    for name in ("DJANGO_SETTINGS_MODULE", "DATABASE_URL", "CELERY_BROKER_URL", "PYTHONPATH"):
        monkeypatch.delenv(name, raising=False)
    run(sys.executable, "-m", "venv", "env")
    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run("env/bin/pip", "wheel", "--quiet", "--no-deps", ROOT)
        (target,) = tmp_path.glob("*.whl")
    run("env/bin/pip", "install", "--quiet", "--no-compile", TORCH, target)

    Path("r.html").write_bytes(report("A") + with_links(labelled=False))
    found = json.loads(run("env/bin/keycell", "extract", "r.html", "--key", "Audit firm", "--json"))
    assert found["value"].startswith("Example Audit")
    assert json.loads(run("env/bin/keycell", "roles", "r.html"))["t-r1c1"] == "data"
    assert "m0" in json.loads(run("env/bin/keycell", "links", "r.html"))

    (port,) = free_ports(1)
    url, server = (
        f"http://127.0.0.1:{port}",
        subprocess.Popen(["env/bin/keycell", "up", f"--port={port}"]),
    )
    try:
        succeeds(lambda: requests.get(f"{url}/health/all/", timeout=10).ok)
        assert "サインイン" in requests.get(url, headers={"Accept-Language": "ja"}, timeout=10).text
        assert requests.get(f"{url}/static/keycell/workbench.js", timeout=10).ok
    finally:
        server.send_signal(signal.SIGINT)
        server.wait(30)
