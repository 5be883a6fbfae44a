"""Single sign-on. It opens the account whose user name is the person's verified e-mail address."""

from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.contrib import auth, messages
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.shortcuts import redirect
from django.utils.translation import gettext as _


def _refuse(request: HttpRequest, message: str) -> NoReturn:
    messages.error(request, message)
    raise ImmediateHttpResponse(redirect("sign-in"))


class Adapter(DefaultSocialAccountAdapter):
    """It ends each sign-in itself, so that allauth never makes an account or stores a link."""

    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> NoReturn:
        address = next((found.email for found in sociallogin.email_addresses if found.verified), "")
        if not address:
            _refuse(request, _("Your provider gave no verified e-mail address."))
        user = User.objects.filter(username__iexact=address, is_active=True).first()
        if user is None:
            _refuse(request, _("%s has no account here. Ask your project's admin.") % address)
        auth.login(request, user, "django.contrib.auth.backends.ModelBackend")
        raise ImmediateHttpResponse(redirect(sociallogin.get_redirect_url(request) or "projects"))

    def on_authentication_error(self, request: HttpRequest, *args: Any, **details: Any) -> NoReturn:
        _refuse(request, _("Single sign-on failed or was cancelled."))
