from django.core.files.uploadedfile import SimpleUploadedFile

PASSWORD = "a long and unusual phrase"


def give_password(account):
    account.user.set_password(PASSWORD)
    account.user.save()


def upload(data, name="photo.jpg"):
    return SimpleUploadedFile(name, data)
