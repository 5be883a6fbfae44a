"""The data folder: the database, stored files, the message queue and the secret key."""

import os
import secrets
from pathlib import Path

HOME = Path(os.environ.get("KEYCELL_HOME") or "~/.keycell").expanduser().resolve()
SECRET_FILE = HOME / "secret-key"


def prepare_home() -> None:
    HOME.mkdir(parents=True, exist_ok=True, mode=0o700)
    if not SECRET_FILE.exists():
        draft = HOME / f"secret-key.{os.getpid()}"
        draft.touch(0o600)
        draft.write_text(secrets.token_urlsafe(50))
        draft.replace(SECRET_FILE)
