"""API tokens."""

import hashlib
import secrets
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import authentication, exceptions

from annotation.projects.models import ApiToken


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def create_token(*, user: Any, name: str) -> str:
    """The secret, which cannot be read again."""
    secret = secrets.token_urlsafe(32)
    ApiToken.objects.create(user=user, name=name, digest=_digest(secret))
    return secret


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[Any, ApiToken]:
        tokens = ApiToken.objects.select_related("user")
        token = tokens.filter(digest=_digest(key), user__is_active=True).first()
        if token is None:
            raise exceptions.AuthenticationFailed(_("This token is wrong or was revoked."))
        return token.user, token
