"""The parts that the admin panel and the site both show."""

from typing import Any

from django import template
from django.template.context import Context
from django.urls import reverse

from descriptors.copies.evidence import Points
from plugins.tasks.exhibits import Exhibit
from search.models import Dispute, Match
from search.reports import wording
from search.reports.case import case_of

register = template.Library()


@register.simple_tag(takes_context=True)
def comparison_of(context: Context, subject: Match | Dispute) -> dict[str, Any]:
    """What matches/_comparison.html shows to the request's user, who sees `subject`."""
    case = case_of(subject, context["request"].user)
    is_match = isinstance(subject, Match)
    view = "match-exhibit" if is_match else "dispute-exhibit"
    return {
        "case": case,
        "work_label": "Registered work" if is_match else "Earlier work",
        "found_label": "Found picture" if is_match else "Later work",
        "urls": {
            kind.name.lower(): reverse(view, args=[subject.public_id, kind]) for kind in Exhibit
        },
        "headline": wording.HEADLINES[case.evidence.verdict],
        "sentences": wording.sentences(case.evidence),
        "figures": wording.figures(case.evidence),
    }


@register.filter
def svg_points(polygon: Points) -> str:
    return " ".join(f"{x},{y}" for x, y in polygon)
