from django.apps import AppConfig


class SearchConfig(AppConfig):
    name = "search"
    verbose_name = "imgsim"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        import search.deletion
        import search.jobs  # noqa: F401  (both connect receivers)
