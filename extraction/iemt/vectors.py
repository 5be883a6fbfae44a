"""Encodes each distinct string once, and keeps its vector on disk."""

import os
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import torch

from extraction.iemt.encoder import Encoder
from extraction.progress import Progress, silent

STRINGS_PER_WRITE = 4000


def cache_folder() -> Path:
    return Path(os.environ.get("KEYCELL_CACHE") or Path.home() / ".cache" / "keycell")


class VectorStore:
    """Strings are stored as the encoder gets them, so no normalisation can go stale."""

    def __init__(self, encoder: Encoder, folder: Path | None) -> None:
        self.encoder = encoder
        self._path = folder / f"vectors-{encoder.fingerprint}.sqlite3" if folder else None
        self.forget()

    def __len__(self) -> int:
        return len(self._rows)

    def forget(self) -> None:
        """Frees memory; the vectors on disk stay."""
        self._rows: dict[str, int] = {}
        self._matrix = torch.empty(0, self.encoder.size, dtype=torch.float16)

    def get(self, texts: Sequence[str]) -> torch.Tensor:
        self.load(texts)
        rows = torch.tensor([self._rows[text] for text in texts], dtype=torch.long)
        return self._matrix.index_select(0, rows).float()

    def load(self, texts: Iterable[str], progress: Progress = silent) -> None:
        missing = sorted({text for text in texts if text not in self._rows}, key=len)
        if not missing:
            return
        with closing(self._connect()) as database:
            unknown = []
            for text in missing:
                found = database.execute("SELECT vector FROM vectors WHERE text = ?", [text])
                if row := found.fetchone():
                    self._add(text, np.frombuffer(row[0], np.float16))
                else:
                    unknown.append(text)
            for start in range(0, len(unknown), STRINGS_PER_WRITE):
                progress("Reading the text", start, len(unknown))
                self._encode(unknown[start : start + STRINGS_PER_WRITE], database)

    def _encode(self, texts: list[str], database: sqlite3.Connection) -> None:
        with torch.no_grad():
            vectors = self.encoder(texts).half().cpu().numpy()
        for text, vector in zip(texts, vectors, strict=True):
            self._add(text, vector)
        with database:
            database.executemany(
                "INSERT OR IGNORE INTO vectors VALUES (?, ?)",
                zip(texts, map(bytes, vectors), strict=True),
            )

    def _add(self, text: str, vector: np.ndarray) -> None:
        row = len(self._rows)
        if row == len(self._matrix):
            spare = self._matrix.new_empty(max(row // 2, 4096), self.encoder.size)
            self._matrix = torch.cat([self._matrix, spare])
        self._matrix.numpy()[row] = vector
        self._rows[text] = row

    def _connect(self) -> sqlite3.Connection:
        if self._path:
            # The cache holds text from users' documents.
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        database = sqlite3.connect(self._path or ":memory:", timeout=60)
        database.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)")
        return database
