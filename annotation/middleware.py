"""What holds for every request."""

import logging
from collections.abc import Callable

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest

POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
UNAVAILABLE = "Keycell cannot use its database or its storage just now. A disk may be full."
View = Callable[[HttpRequest], HttpResponse]
logger = logging.getLogger(__name__)


class Guard:
    def __init__(self, get_response: View) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # PostgreSQL refuses NUL in any query.
        if "%00" in request.get_full_path():
            return HttpResponseBadRequest("The address holds a NUL character.")
        response = self.get_response(request)
        styles = "; style-src 'self' 'unsafe-inline'" if request.path == "/api/docs/" else ""
        response.setdefault("Content-Security-Policy", POLICY + styles)
        response.setdefault("Cache-Control", "private, no-store")
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, OperationalError | InterfaceError | OSError):
            return None
        logger.error("%s failed.", request.path, exc_info=error)
        return HttpResponse(UNAVAILABLE, "text/plain", 503, headers={"Retry-After": "5"})
