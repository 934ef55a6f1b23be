from django.contrib.auth.views import LoginView
from django.urls import include, path

from search.views.setup import setup

urlpatterns = [
    path("api/v1/", include("search.api.urls")),
    path("setup/<key>/", setup, name="setup"),
    path("sign-in/", LoginView.as_view(template_name="accounts/sign_in.html"), name="sign-in"),
]
