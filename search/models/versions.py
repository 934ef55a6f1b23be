from django.db import models


class ServedVersion(models.Model):
    """The version of a descriptor that every work has, and that searches therefore use."""

    descriptor = models.CharField(primary_key=True)
    version = models.CharField()

    def __str__(self) -> str:
        return f"{self.descriptor} {self.version}"
