"""The root of the URL tree."""

from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("admin/", admin.site.urls),
    path("", include("search.urls")),
]

handler500 = "imgsim_site.views.server_error"
