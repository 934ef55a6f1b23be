import django.contrib.auth.models
import django.contrib.auth.validators
import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
import django.utils.timezone
import pgvector.django.vector
from django.conf import settings
from django.db import migrations, models

import search.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        pgvector.django.VectorExtension(),
        migrations.CreateModel(
            name="Dispute",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "public_id",
                    models.CharField(
                        default=search.models.base.new_public_id,
                        editable=False,
                        unique=True,
                        verbose_name="id",
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("evidence", models.JSONField(editable=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("upheld", "The earlier work stands"),
                            ("overturned", "The later work stands"),
                            ("dismissed", "Both works stand"),
                        ],
                        default="open",
                        editable=False,
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
            ],
        ),
        migrations.CreateModel(
            name="Match",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "public_id",
                    models.CharField(
                        default=search.models.base.new_public_id,
                        editable=False,
                        unique=True,
                        verbose_name="id",
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "sha256",
                    models.CharField(
                        editable=False, max_length=64, verbose_name="SHA-256 of the picture"
                    ),
                ),
                ("site", models.CharField(editable=False)),
                (
                    "verdict",
                    models.CharField(
                        choices=[("copy", "Copy"), ("uncertain", "Uncertain")], editable=False
                    ),
                ),
                ("score", models.FloatField(editable=False)),
                ("evidence", models.JSONField(editable=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("confirmed", "Confirmed"),
                            ("dismissed", "Dismissed"),
                            ("licensed", "Licensed"),
                        ],
                        default="open",
                        editable=False,
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("reviewed", models.BooleanField(default=False, editable=False)),
                ("by_licence", models.BooleanField(default=False, editable=False)),
                ("in_digest", models.BooleanField(default=False, editable=False)),
            ],
            options={
                "verbose_name_plural": "matches",
            },
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                (
                    "first_name",
                    models.CharField(blank=True, max_length=150, verbose_name="first name"),
                ),
                (
                    "last_name",
                    models.CharField(blank=True, max_length=150, verbose_name="last name"),
                ),
                (
                    "email",
                    models.EmailField(blank=True, max_length=254, verbose_name="email address"),
                ),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                (
                    "date_joined",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="date joined"
                    ),
                ),
                ("id", models.AutoField(primary_key=True, serialize=False)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("holder", "Rights holder"),
                            ("integration", "Integration"),
                            ("reviewer", "Reviewer"),
                        ],
                        default="holder",
                    ),
                ),
                (
                    "wants_digest",
                    models.BooleanField(default=True, verbose_name="email me about new matches"),
                ),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            options={
                "verbose_name": "user",
                "verbose_name_plural": "users",
                "abstract": False,
            },
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="Check",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "public_id",
                    models.CharField(
                        default=search.models.base.new_public_id,
                        editable=False,
                        unique=True,
                        verbose_name="id",
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("external_id", models.CharField(blank=True, max_length=600, null=True)),
                ("sha256", models.CharField(editable=False, max_length=64, verbose_name="SHA-256")),
                ("width", models.PositiveIntegerField(editable=False)),
                ("height", models.PositiveIntegerField(editable=False)),
                ("byte_count", models.PositiveBigIntegerField(editable=False)),
                ("format", models.CharField(editable=False)),
                ("mime_type", models.CharField(editable=False)),
                ("too_little_detail", models.BooleanField(default=False, editable=False)),
                ("source_url", models.CharField(blank=True, max_length=4000)),
                ("site", models.CharField(editable=False)),
                (
                    "decision",
                    models.CharField(
                        choices=[("allow", "Allow"), ("review", "Review"), ("block", "Block")],
                        editable=False,
                    ),
                ),
                (
                    "words",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.IntegerField(), editable=False, null=True, size=None
                    ),
                ),
                ("signatures", models.BinaryField(default=b"")),
                (
                    "caller",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="checks",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "public_id",
                    models.CharField(
                        default=search.models.base.new_public_id,
                        editable=False,
                        unique=True,
                        verbose_name="id",
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("actor_name", models.CharField(blank=True)),
                ("previous_state", models.CharField()),
                ("state", models.CharField()),
                ("note", models.CharField(blank=True, max_length=5000)),
                ("subject", models.CharField()),
                ("work_public_id", models.CharField()),
                ("work_title", models.CharField(blank=True)),
                ("sha256", models.CharField(max_length=64, verbose_name="SHA-256 of the picture")),
                ("site", models.CharField(blank=True)),
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="decisions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "dispute",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="decisions",
                        to="search.dispute",
                    ),
                ),
                (
                    "match",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="decisions",
                        to="search.match",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Sighting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "match",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sightings",
                        to="search.match",
                    ),
                ),
                (
                    "seen_in",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sightings",
                        to="search.check",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="match",
            name="checks",
            field=models.ManyToManyField(
                related_name="matches", through="search.Sighting", to="search.check"
            ),
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "public_id",
                    models.CharField(
                        default=search.models.base.new_public_id,
                        editable=False,
                        unique=True,
                        verbose_name="id",
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("name", models.CharField(blank=True, max_length=100)),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("last_characters", models.CharField(editable=False, max_length=4)),
                ("last_used_at", models.DateTimeField(editable=False, null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Work",
            fields=[
                (
                    "public_id",
                    models.CharField(
                        default=search.models.base.new_public_id,
                        editable=False,
                        unique=True,
                        verbose_name="id",
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("external_id", models.CharField(blank=True, max_length=600, null=True)),
                ("sha256", models.CharField(editable=False, max_length=64, verbose_name="SHA-256")),
                ("width", models.PositiveIntegerField(editable=False)),
                ("height", models.PositiveIntegerField(editable=False)),
                ("byte_count", models.PositiveBigIntegerField(editable=False)),
                ("format", models.CharField(editable=False)),
                ("mime_type", models.CharField(editable=False)),
                ("too_little_detail", models.BooleanField(default=False, editable=False)),
                ("id", models.AutoField(primary_key=True, serialize=False)),
                ("title", models.CharField(blank=True, max_length=1000)),
                ("creator", models.CharField(blank=True, max_length=1000)),
                ("copyright", models.CharField(blank=True, max_length=1000)),
                (
                    "keywords",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(max_length=200),
                        blank=True,
                        default=list,
                        size=200,
                    ),
                ),
                ("file_name", models.CharField(blank=True, editable=False, max_length=1000)),
                ("words", models.BinaryField(default=b"")),
                (
                    "standing",
                    models.CharField(
                        choices=[
                            ("unexamined", "Unexamined"),
                            ("clear", "Clear"),
                            ("disputed", "Disputed"),
                            ("rejected", "Rejected"),
                        ],
                        default="unexamined",
                        editable=False,
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="works",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="match",
            name="work",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="matches",
                to="search.work",
            ),
        ),
        migrations.CreateModel(
            name="Licence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "public_id",
                    models.CharField(
                        default=search.models.base.new_public_id,
                        editable=False,
                        unique=True,
                        verbose_name="id",
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("domain", models.CharField(blank=True, max_length=253)),
                (
                    "ends_on",
                    models.DateField(
                        blank=True, help_text="The last day that it covers.", null=True
                    ),
                ),
                ("note", models.CharField(blank=True, max_length=5000)),
                (
                    "licensee",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="licences_held",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="licences",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "work",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="licences",
                        to="search.work",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Feature",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("descriptor", models.CharField()),
                ("version", models.CharField()),
                ("data", models.BinaryField()),
                ("vector", pgvector.django.vector.VectorField(editable=False, null=True)),
                (
                    "work",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="features",
                        to="search.work",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="dispute",
            name="earlier_work",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="challenges",
                to="search.work",
            ),
        ),
        migrations.AddField(
            model_name="dispute",
            name="work",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="disputes",
                to="search.work",
            ),
        ),
        migrations.AddIndex(
            model_name="check",
            index=models.Index(fields=["caller", "id"], name="check_by_caller"),
        ),
        migrations.AddIndex(
            model_name="check",
            index=models.Index(fields=["sha256"], name="check_by_picture"),
        ),
        migrations.AddIndex(
            model_name="check",
            index=models.Index(
                condition=models.Q(("words", None)), fields=["id"], name="check_unindexed"
            ),
        ),
        migrations.AddIndex(
            model_name="check",
            index=django.contrib.postgres.indexes.GinIndex(
                condition=models.Q(("words__isnull", False)), fields=["words"], name="check_by_word"
            ),
        ),
        migrations.AddConstraint(
            model_name="check",
            constraint=models.UniqueConstraint(
                fields=("caller", "external_id"), name="check_external_id"
            ),
        ),
        migrations.AddConstraint(
            model_name="sighting",
            constraint=models.UniqueConstraint(fields=("match", "seen_in"), name="sighting_once"),
        ),
        migrations.AddIndex(
            model_name="work",
            index=models.Index(fields=["owner", "id"], name="work_by_owner"),
        ),
        migrations.AddIndex(
            model_name="work",
            index=models.Index(fields=["sha256"], name="work_by_picture"),
        ),
        migrations.AddConstraint(
            model_name="work",
            constraint=models.UniqueConstraint(
                fields=("owner", "external_id"), name="work_external_id"
            ),
        ),
        migrations.AddIndex(
            model_name="match",
            index=models.Index(fields=["state", "id"], name="match_queue"),
        ),
        migrations.AddIndex(
            model_name="match",
            index=models.Index(fields=["state", "verdict", "id"], name="match_queue_by_verdict"),
        ),
        migrations.AddIndex(
            model_name="match",
            index=models.Index(fields=["site", "id"], name="match_by_site"),
        ),
        migrations.AddIndex(
            model_name="match",
            index=models.Index(fields=["created_at"], name="match_by_date"),
        ),
        migrations.AddConstraint(
            model_name="match",
            constraint=models.UniqueConstraint(
                fields=("sha256", "site", "work"), name="match_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="licence",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("domain", ""), ("licensee__isnull", False)),
                    models.Q(models.Q(("domain", ""), _negated=True), ("licensee__isnull", True)),
                    _connector="OR",
                ),
                name="licence_has_one_party",
                violation_error_message="A licence names either a domain or an account.",
            ),
        ),
        migrations.AddConstraint(
            model_name="feature",
            constraint=models.UniqueConstraint(
                fields=("work", "descriptor", "version"), name="feature_once"
            ),
        ),
        migrations.AddIndex(
            model_name="dispute",
            index=models.Index(fields=["state", "id"], name="dispute_queue"),
        ),
        migrations.AddConstraint(
            model_name="dispute",
            constraint=models.UniqueConstraint(
                fields=("work", "earlier_work"), name="dispute_once"
            ),
        ),
    ]
