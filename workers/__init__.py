"""The Celery app, and the work that each kind of job does."""
