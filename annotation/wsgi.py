import os
import sys

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotation.settings")
application = get_wsgi_application()

# A thread that holds SQLite's write lock gives up the interpreter at each query. By default it
# then waits 5 ms to get it back, and every other writer waits too.
sys.setswitchinterval(0.0005)
