"""The Django app: projects, labelling, review, reports and the API."""
