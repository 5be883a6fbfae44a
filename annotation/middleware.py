"""What holds for every request."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest

POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
View = Callable[[HttpRequest], HttpResponse]


def guard(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        # PostgreSQL refuses NUL in any query.
        if "%00" in request.get_full_path():
            return HttpResponseBadRequest("The address holds a NUL character.")
        response = get_response(request)
        styles = "; style-src 'self' 'unsafe-inline'" if request.path == "/api/docs/" else ""
        response.setdefault("Content-Security-Policy", POLICY + styles)
        response.setdefault("Cache-Control", "private, no-store")
        return response

    return middleware
