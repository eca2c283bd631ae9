"""Django's admin is for looking. Accounts are changed on the account page, which has the rules."""

from django.contrib import admin
from django.contrib.auth import admin as auth_admin  # noqa: F401 (importing it registers them)
from django.contrib.auth.models import Group, User

admin.site.unregister([Group, User])
