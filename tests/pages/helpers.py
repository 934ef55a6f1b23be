from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

PASSWORD = "a long and unusual phrase"


def signed_in(account):
    client = Client()
    client.force_login(account.user, "django.contrib.auth.backends.ModelBackend")
    return client


def give_password(account):
    account.user.set_password(PASSWORD)
    account.user.save()


def upload(data, name="photo.jpg"):
    return SimpleUploadedFile(name, data)
