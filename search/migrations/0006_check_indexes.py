from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("search", "0005_allowances"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="check",
            index=models.Index(fields=["site", "id"], name="check_by_site"),
        ),
        migrations.AddIndex(
            model_name="check",
            index=models.Index(fields=["created_at"], name="check_by_date"),
        ),
    ]
