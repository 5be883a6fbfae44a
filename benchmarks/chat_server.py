"""An OpenAI-compatible endpoint on loopback, around any function or a small real model."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

Reply = tuple[int, bytes]  # A status and a body.


def completion(text: str) -> Reply:
    choice = {
        "index": 0,
        "finish_reason": "stop",
        "message": {"role": "assistant", "content": text},
    }
    return 200, json.dumps({"object": "chat.completion", "choices": [choice]}).encode()


def small_model(most_tokens: int = 60) -> Callable[[dict[str, Any]], Reply]:
    import transformers

    generate: Any = transformers.pipeline("text-generation", SMALL_MODEL, dtype="float32")

    def reply(request: dict[str, Any]) -> Reply:
        (found,) = generate(request["messages"], max_new_tokens=most_tokens, do_sample=False)
        return completion(found["generated_text"][-1]["content"])

    return reply


@contextmanager
def serving(reply: Callable[[dict[str, Any]], Reply]) -> Iterator[str]:
    """Gives its URL. A request gets its `authorization` header as one more field."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status, body = reply(request | {"authorization": self.headers["Authorization"]})
            with suppress(ConnectionError):  # The client may have given up.
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Retry-After-Ms", "10")
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *details: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
