"""What the site's templates need beyond Django's own tags."""

from django import template
from django.urls import NoReverseMatch, reverse
from django.utils.html import format_html

register = template.Library()


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, url_name: str, label: str) -> str:
    """A link that knows when its section is open. Nothing, if there is no such page."""
    try:
        path = reverse(url_name)
    except NoReverseMatch:
        return ""
    current = "page" if context["request"].path.startswith(path) else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', path, current, label)
