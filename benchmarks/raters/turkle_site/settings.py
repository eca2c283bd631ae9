"""Turkle in its tuned form: WAL, IMMEDIATE transactions and lasting connections."""

import os

SECRET_KEY = "only for this benchmark"
ALLOWED_HOSTS = ["127.0.0.1"]
ROOT_URLCONF = "turkle_site.urls"
STATIC_URL = "/static/"
USE_TZ = True
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
TURKLE_AUTO_ACCEPT_DEFAULT = True

INSTALLED_APPS = [
    "turkle",
    "guardian",
    *(f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions", "messages")),
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
AUTHENTICATION_BACKENDS = [
    "django.contrib.auth.backends.ModelBackend",
    "guardian.backends.ObjectPermissionBackend",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "turkle.utils.turkle_vars",
            ]
        },
    }
]
DATABASES = {
    "default": {
        "ENGINE": "turkle_site.immediate",
        "NAME": os.environ["TURKLE_DATABASE"],
        "CONN_MAX_AGE": None,
        "OPTIONS": {"timeout": 60},
    }
}
