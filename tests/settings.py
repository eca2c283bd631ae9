"""The real settings, on a data folder of each test process's own."""

import atexit
import os
import shutil
import tempfile

os.environ["ICONIC_DATA_DIR"] = tempfile.mkdtemp(prefix="iconic test ")
atexit.register(shutil.rmtree, os.environ["ICONIC_DATA_DIR"], ignore_errors=True)
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
    os.environ[name] = "1"
for name in ("REDIS_URL", "ICONIC_PUBLIC_URL", "ICONIC_S3_URL"):
    os.environ.pop(name, None)

from iconic_site.settings import *  # noqa: E402, F403
from iconic_site.settings import DATABASE_URL, DATABASES  # noqa: E402

# A database that worker processes can open too.
_database = DATABASES["default"]
_database["TEST"] = {
    "NAME": f"iconic_test_{os.getpid()}" if DATABASE_URL else str(_database["NAME"])
}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
