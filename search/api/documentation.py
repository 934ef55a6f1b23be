"""schema/ and docs/, which need no token."""

from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularJSONAPIView


class SchemaView(SpectacularJSONAPIView):
    authentication_classes = []


class DocumentationView(TemplateView):
    """Swagger UI. drf-spectacular's own page has inline styles, which the site's policy forbids."""

    template_name = "api/documentation.html"
