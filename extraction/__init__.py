"""Tables, readers, values and models. A plain library: no Django, no Celery."""
