"""kombu's filesystem transport, made safe for a reader that polls while a writer writes."""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        """A half-written message kills the worker that reads it (kombu #1551)."""
        path = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}.{queue}.msg")
        draft = path.with_suffix(".draft")
        draft.write_text(dumps(payload))
        draft.rename(path)


class Transport(filesystem.Transport):
    Channel = Channel
