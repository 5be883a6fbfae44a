"""Filters that lists share, on pages and in the API."""

from django.db.models import Q, QuerySet, TextField
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast

from annotation.corpus.models import Document
from annotation.projects.models import Project


def find_documents(project: Project, query: str) -> QuerySet[Document]:
    """By part of the name, or by a detail: `year=2020`."""
    documents = project.documents.order_by("name")
    name, equals, value = (part.strip() for part in query.partition("="))
    if equals and name.isidentifier():
        detail = Cast(KeyTextTransform(name, "meta"), TextField())
        return documents.alias(detail=detail).filter(detail__iexact=value)
    return (
        documents.filter(Q(name__icontains=name) | Q(meta__company__icontains=name))
        if name
        else documents
    )
