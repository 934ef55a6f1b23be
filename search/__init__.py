"""The Django app: models, use cases, API, pages, jobs and commands."""
