"""Django looks for models here. Each subject defines its own."""

from annotation.corpus import models as corpus
from annotation.datasets import models as datasets
from annotation.jobs import models as jobs
from annotation.learning import models as learning
from annotation.projects import models as projects
from annotation.workflow import models as workflow

__all__ = ["corpus", "datasets", "jobs", "learning", "projects", "workflow"]
