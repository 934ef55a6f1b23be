from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("search", "0002_postings")]

    operations = [
        migrations.CreateModel(
            name="ServedVersion",
            fields=[
                ("descriptor", models.CharField(primary_key=True, serialize=False)),
                ("version", models.CharField()),
            ],
        ),
    ]
