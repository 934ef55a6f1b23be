"""The reviewers' panel. Every command loads it, so use cases are imported where they are called."""

import django.contrib.auth.admin  # noqa: F401  (registers Group)
from django.contrib import admin
from django.contrib.auth.models import Group

from search.admin import accounts, disputes, matches, records  # noqa: F401  (register themselves)

admin.site.site_header = admin.site.site_title = "imgsim review"
admin.site.index_title = "Overview"
admin.site.enable_nav_sidebar = False
admin.site.disable_action("delete_selected")  # it would list every row that goes
admin.site.unregister(Group)  # rights come from roles
