"""An OpenID Connect provider on loopback, which signs in whoever `claims` describes."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, url = urlsplit(self.path), self.server.url
        query = dict(parse_qsl(address.query))
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        endpoints = {
            f"{name}_endpoint": f"{url}/{name}" for name in ("authorization", "token", "userinfo")
        }
        bodies = {"/token": {"access_token": "granted"}, "/userinfo": self.server.claims}
        self.send_response(302 if address.path == "/authorization" else 200)
        if address.path == "/authorization":
            reply = urlencode({"code": "once", "state": query["state"]})
            self.send_header("Location", f"{query['redirect_uri']}?{reply}")
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(
            json.dumps(bodies.get(address.path, {"issuer": url, **endpoints})).encode()
        )

    do_POST = do_GET

    def log_message(self, *details):
        pass


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.claims = f"http://127.0.0.1:{self.server_port}", {}
        threading.Thread(target=self.serve_forever, daemon=True).start()
