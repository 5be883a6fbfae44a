"""An OpenAI-compatible endpoint. What it is asked leaves the machine, so it is off until set."""

import os
import re
from dataclasses import dataclass, field
from typing import Any

import msgspec

from extraction.errors import ModelError
from extraction.tables import Cell, Table
from extraction.text import squeeze

MAX_TABLE_CHARACTERS = 12_000
_OBJECT = re.compile(r"\{.*\}", re.S)  # Models like to wrap it in prose or a code fence.
OPINION = """{context}
{table}

Which cell of this table holds the value of "{key}"? Copy its text exactly. Reply with JSON only: \
{{"text": "..."}}, or {{"text": null}} if no cell does."""


@dataclass(frozen=True)
class LanguageModel:
    url: str
    name: str
    key: str = field(default="", repr=False)
    seconds: float = 60

    def ask(self, prompt: str) -> dict[str, Any]:
        """The JSON object in the reply. A reply without one names nothing, and gives {}."""
        import openai

        # With no key given, the client would send this endpoint the one in OPENAI_API_KEY.
        options: dict[str, Any] = {"api_key": self.key or "none", "timeout": self.seconds}
        try:
            with openai.OpenAI(base_url=self.url, **options) as client:
                reply = client.chat.completions.create(
                    model=self.name, messages=[{"role": "user", "content": prompt}], temperature=0
                )
            text = reply.choices[0].message.content or ""
        except openai.OpenAIError as error:
            raise ModelError(f"The language model failed: {str(error)[:300]}") from error
        except (AttributeError, IndexError, TypeError, ValueError) as error:
            raise ModelError("The language model's endpoint gave no chat completion.") from error
        try:
            found = _OBJECT.search(text)
            return msgspec.json.decode(found[0], type=dict[str, Any]) if found else {}
        except msgspec.DecodeError:
            return {}

    def cells_for(self, table: Table, key: str) -> list[Cell]:
        """A second opinion on a key. Several cells may have the text that it names."""
        prompt = OPINION.format(context="\n".join(table.context), table=table_text(table), key=key)
        return cells_named(table, self.ask(prompt).get("text"))


def configured() -> LanguageModel | None:
    url, name, key = (os.environ.get(f"KEYCELL_LLM_{part}", "") for part in ("URL", "MODEL", "KEY"))
    return LanguageModel(url, name, key) if url else None


def table_text(table: Table) -> str:
    """Its rows, tab-separated, without the repeats that merged cells make."""
    rows = ("\t".join(c.text for c in dict.fromkeys(line) if c) for line in table.grid)
    return "\n".join(row for row in dict.fromkeys(rows) if row.strip())[:MAX_TABLE_CHARACTERS]


def cells_named(table: Table, named: object) -> list[Cell]:
    texts = named if isinstance(named, list) else [named]
    wanted = {squeeze(str(text)) for text in texts if isinstance(text, str | int | float)} - {""}
    return [cell for cell in table.cells if squeeze(cell.text) in wanted]
