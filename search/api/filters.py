"""Query parameters that several lists take."""

import django_filters


class DatedFilter(django_filters.FilterSet):  # type: ignore[misc]
    created_after = django_filters.IsoDateTimeFilter("created_at", "gte")
    created_before = django_filters.IsoDateTimeFilter("created_at", "lt")


class PictureFilter(DatedFilter):
    external_id = django_filters.CharFilter(strip=False)
    sha256 = django_filters.CharFilter()
