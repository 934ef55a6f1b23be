"""The page behind the one-time link."""

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from search import accounts
from search.errors import Conflict
from search.models import User


class AccountForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username", "email"]


def setup(request: HttpRequest, key: str) -> HttpResponse:
    if not accounts.setup_key_works(key):
        return render(request, "accounts/setup.html", status=404)
    form = AccountForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        user = form.save(commit=False)
        try:
            accounts.make_first_administrator(user)
        except Conflict as conflict:
            form.add_error(None, conflict.message)
        else:
            login(request, user, backend="django.contrib.auth.backends.ModelBackend")
            return redirect(settings.LOGIN_REDIRECT_URL)
    return render(request, "accounts/setup.html", {"form": form})
