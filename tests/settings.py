"""The real settings, in a scratch data folder that a live server can share."""

import atexit
import os
import shutil
import tempfile

os.environ["KEYCELL_HOME"] = tempfile.mkdtemp(prefix="keycell-tests-")
atexit.register(shutil.rmtree, os.environ["KEYCELL_HOME"], ignore_errors=True)

from annotation.home import prepare_home  # noqa: E402

prepare_home()

from annotation.settings import *  # noqa: E402, F403
from annotation.settings import DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["TEST"] = {"NAME": str(DATABASES["default"]["NAME"])}
