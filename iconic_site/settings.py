"""Settings. Operators change them through environment variables: see docs/reference.md."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.http.request import split_domain_port

from iconic_site import environment
from iconic_site.data_folder import create_private, open_data_folder, secret_key

PACKAGE = Path(__file__).resolve().parent
DATA_DIR = open_data_folder(environment.path("ICONIC_DATA_DIR") or Path("iconic-data").resolve())

DEBUG = False
SECRET_KEY = os.environ.get("ICONIC_SECRET_KEY") or secret_key(DATA_DIR)

PUBLIC_URL = environment.public_url()
LISTED_HOSTS = environment.words("ICONIC_ALLOWED_HOSTS")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *LISTED_HOSTS]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(split_domain_port(urlsplit(PUBLIC_URL).netloc)[0])
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]

# The site speaks no TLS itself, so an https address means that a proxy stands in front.
BEHIND_PROXY = PUBLIC_URL.startswith("https://")
if BEHIND_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^health/?$"]
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
PROXIES = environment.networks("ICONIC_PROXIES", "127.0.0.1 ::1")  # whose X-Forwarded-For counts
SHARED_PORT = os.environ.get("ICONIC_SHARED_PORT", "")  # `serve --share` sets it for its web server
ACME_URL = environment.service("ICONIC_ACME_URL", "")

INSTALLED_APPS = [
    "iconic_site",
    "evaluation",
    "pipeline",
    # Registrations load with the URLs, so commands and workers do not pay for them.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
]
MIDDLEWARE = [
    "pipeline.views.policy.content_security_policy",
    "iconic_site.serving.sharing.SharedLinkMiddleware",
    "pipeline.views.reach.ProofMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "pipeline.views.access.AccessMiddleware",  # before anything reads a body
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "iconic_site.serving.full_disk.FullDiskMiddleware",
    "pipeline.views.numbers.HugeNumberMiddleware",
]
ROOT_URLCONF = "iconic_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # Inside the package in a wheel, beside it in a checkout.
        "DIRS": [PACKAGE / "templates", PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "iconic_site.templatetags.navigation",
                "pipeline.templatetags.iconic",
            ],
        },
    }
]

SQLITE = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA_DIR / "iconic.sqlite3",
    "OPTIONS": {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
        "PRAGMA journal_size_limit=67108864",
    },
}
DATABASE_URL = os.environ.get("DATABASE_URL", "").strip()
if not DATABASE_URL:
    create_private(DATA_DIR / "iconic.sqlite3")
DATABASES: dict[str, Any] = {
    "default": (environment.postgres() or SQLITE)
    | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Without REDIS_URL, the command that starts a private queue fills this in.
RQ_QUEUES: dict[str, Any] = {
    "default": {"URL": environment.redis_url(), "DB": 0, "SERIALIZER": "json"}
}
RQ = {"COMMIT_MODE": "auto"}
SHARED_QUEUE = bool(os.environ.get("REDIS_URL"))  # workers may be on other machines

DEEP_WEIGHTS = environment.path("ICONIC_DEEP_WEIGHTS")
DEEP_MODEL = environment.path("ICONIC_DEEP_MODEL")
NAMED_WEIGHTS = environment.path("ICONIC_NAMED_WEIGHTS")
NAMED_MODEL = environment.path("ICONIC_NAMED_MODEL")
BUILT_NETWORKS = DATA_DIR / "networks"  # made from the weights, and made again if deleted
POOL_FEATURES = DATA_DIR / "features"  # likewise, from cached glances and looks

# The server's folders that browser users may add from.
IMPORT_FOLDERS = [
    Path(name.strip()).expanduser().resolve()
    for name in os.environ.get("ICONIC_IMPORT_FOLDERS", "").split(os.pathsep)
    if name.strip()
]
FLICKR_KEY = os.environ.get("ICONIC_FLICKR_KEY", "")
ALLOWED_NETWORKS = environment.networks("ICONIC_ALLOWED_NETWORKS")
WEB_CONTACT = os.environ.get("ICONIC_CONTACT", "").strip()
WEB_TIMEOUT = environment.web_timeout()
WEB_MIRRORS = environment.web_mirrors()

PROLIFIC_TOKEN = environment.token("ICONIC_PROLIFIC_TOKEN")
PROLIFIC_API = environment.service("ICONIC_PROLIFIC_API", "https://api.prolific.com/api/v1")
PROLIFIC_SITE = environment.service("ICONIC_PROLIFIC_SITE", "https://app.prolific.com")

MEDIA_ROOT = DATA_DIR / "files"
STORAGES: dict[str, Any] = {
    "default": environment.bucket() or {"BACKEND": "pipeline.storage.local.AtomicFileStorage"},
    "staticfiles": {"BACKEND": "iconic_site.serving.static_files.StaticFiles"},
}
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 600
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
SMALL_REQUEST_BYTES = 128_000  # gathered before Django sees it; the most that a stranger may send

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "pipeline:home"
LOGOUT_REDIRECT_URL = "login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]

USE_I18N = False
TIME_ZONE = "UTC"

LOG_FILE = DATA_DIR / "iconic.log"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"file": {"class": "pipeline.storage.logs.Handler", "filename": LOG_FILE}},
    "root": {"handlers": ["file"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        # Its warnings are of malformed requests, with which anybody could fill the log.
        "uvicorn.error": {"level": "ERROR"},
        **{name: {"level": "INFO"} for name in ("iconic_site", "evaluation", "pipeline")},
    },
}
