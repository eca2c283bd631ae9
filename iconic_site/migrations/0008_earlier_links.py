"""The first release did not note who made a link, or why. Keep those that are surely still good."""

from typing import Any

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import migrations

ACCOUNTS_EVER_MADE = {
    "sqlite": "SELECT MAX(seq) FROM sqlite_sequence WHERE name = 'auth_user'",
    "postgresql": "SELECT pg_sequence_last_value(pg_get_serial_sequence('auth_user', 'id'))",
}


def sort_out_links(apps: Any, schema_editor: Any) -> None:
    connection = schema_editor.connection
    users = apps.get_model("auth", "User").objects.using(connection.alias)
    links = apps.get_model("iconic_site", "LoginLink").objects.using(connection.alias)

    resets = links.exclude(user=None).exclude(user__username="admin")
    resets.exclude(user__password__startswith=UNUSABLE_PASSWORD_PREFIX).delete()
    resets.update(sets_password=True)

    with connection.cursor() as cursor:
        cursor.execute(ACCOUNTS_EVER_MADE[connection.vendor])
        ever_made = cursor.fetchone()[0] or 0
    if ever_made > users.count():  # whoever was removed may hold an invitation
        links.filter(user=None).delete()
    if users.filter(is_superuser=False).exists():  # and whoever was demoted
        links.filter(user=None, makes_admin=True).delete()


class Migration(migrations.Migration):
    dependencies = [("iconic_site", "0007_link_makers_and_replies")]

    operations = [migrations.RunPython(sort_out_links, migrations.RunPython.noop)]
