"""The owner's pages for watched pages."""

from typing import cast

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from search.errors import Refusal
from search.models import User, Watch
from search.models.checks import URL_LENGTH
from search.rows import delete_locked
from search.watching import watches

PAGE_SIZE = 50
INTERVALS = {1: "Every hour", 6: "Every 6 hours", 24: "Every day", 168: "Every week"}


class IntervalForm(forms.Form):
    interval_hours = forms.TypedChoiceField(
        label="How often", choices=list(INTERVALS.items()), coerce=int, initial=24
    )


class WatchForm(IntervalForm):
    field_order = ["url"]
    url = forms.CharField(
        label="Address of a page or a sitemap",
        max_length=URL_LENGTH,
        help_text="To cover a whole site, give its sitemap, such as example.com/sitemap.xml.",
    )


@login_required
def watch_list(request: HttpRequest) -> HttpResponse:
    form = WatchForm(request.POST or None)
    if form.is_valid():
        try:
            watch = watches.add_watch(_user(request), **form.cleaned_data)
            return redirect("watch", watch.public_id)
        except Refusal as refusal:
            form.add_error("url", refusal.message)
    page = Paginator(_watches(request).order_by("-pk"), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "watches/list.html", {"form": form, "page": page})


@login_required
def watch_detail(request: HttpRequest, public_id: str) -> HttpResponse:
    watch = get_object_or_404(_watches(request), public_id=public_id)
    form = IntervalForm(request.POST or None, initial={"interval_hours": watch.interval_hours})
    if form.is_valid():
        watches.set_interval(watch, form.cleaned_data["interval_hours"])
        messages.success(request, "The interval is saved.")
        return redirect("watch", public_id)
    errors = Paginator(watches.errors_of(watch).order_by("pk"), PAGE_SIZE)
    context = {"watch": watch, "form": form, "page": errors.get_page(request.GET.get("page"))}
    return render(request, "watches/detail.html", context)


@login_required
@require_POST
def run_watch(request: HttpRequest, public_id: str) -> HttpResponse:
    watches.start_run(get_object_or_404(_watches(request), public_id=public_id))
    return redirect("watch", public_id)


@login_required
@require_POST
def delete_watch(request: HttpRequest, public_id: str) -> HttpResponse:
    delete_locked(get_object_or_404(_watches(request), public_id=public_id))
    messages.success(request, "The page is no longer watched. Its matches are kept.")
    return redirect("watches")


def _user(request: HttpRequest) -> User:
    return cast(User, request.user)


def _watches(request: HttpRequest) -> QuerySet[Watch]:
    return watches.watches_of(_user(request))
