"""The real settings, on a data folder of each test process's own."""

import atexit
import json
import os
import shutil
import tempfile

os.environ["ICONIC_DATA_DIR"] = tempfile.mkdtemp(prefix="iconic test ")
atexit.register(shutil.rmtree, os.environ["ICONIC_DATA_DIR"], ignore_errors=True)
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
    os.environ[name] = "1"
for name in ("REDIS_URL", "ICONIC_PUBLIC_URL", "ICONIC_S3_URL", "ICONIC_PROLIFIC_TOKEN"):
    os.environ.pop(name, None)
# No test may reach the real Prolific. Those that need one replace these with their mock's.
os.environ["ICONIC_PROLIFIC_API"] = "https://api.prolific.invalid/api/v1"
os.environ["ICONIC_PROLIFIC_SITE"] = "https://app.prolific.invalid"
# No test finds the user's weights or downloads any, except through the fixture `real_weights`.
# Parallel test processes inherit this environment, so the first one records the user's.
_users = {name: value for name, value in os.environ.items() if name.startswith("HF_")}
for name in ("ICONIC_DEEP_WEIGHTS", "ICONIC_NAMED_WEIGHTS"):
    _users[name] = os.environ.pop(name, "")
os.environ.setdefault("USERS_WEIGHTS_SETTINGS", json.dumps(_users))
os.environ["HF_HUB_CACHE"] = os.environ["ICONIC_DATA_DIR"] + "/empty hub cache"
os.environ["HF_HUB_OFFLINE"] = "1"

from iconic_site.settings import *  # noqa: E402, F403
from iconic_site.settings import DATABASE_URL, DATABASES  # noqa: E402

# A database that worker processes can open too.
_database = DATABASES["default"]
_database["TEST"] = {
    "NAME": f"iconic_test_{os.getpid()}" if DATABASE_URL else str(_database["NAME"])
}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
