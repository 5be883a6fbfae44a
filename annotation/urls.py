from django.conf import settings
from django.contrib.auth import views as auth
from django.urls import include, path, register_converter, reverse_lazy
from django.urls.converters import IntConverter
from django.views.i18n import set_language
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from annotation.corpus import api as corpus_api
from annotation.corpus import key_views
from annotation.corpus import views as corpus
from annotation.datasets import api as datasets_api
from annotation.datasets import views as datasets
from annotation.jobs import api as jobs_api
from annotation.jobs import views as jobs
from annotation.learning import api as learning_api
from annotation.learning import views as learning
from annotation.operations import health
from annotation.operations import views as operations
from annotation.projects import api as projects_api
from annotation.projects import views as projects
from annotation.reports import api as reports_api
from annotation.reports import views as reports
from annotation.workflow import api as workflow_api
from annotation.workflow import review_views
from annotation.workflow import views as workflow


class IdConverter(IntConverter):
    regex = "[0-9]{1,18}"  # What a database's integer holds.


register_converter(IdConverter, "id")

site_api = SimpleRouter()
site_api.register("projects", projects_api.Projects, "api-projects")
project_api = SimpleRouter()
for prefix, views in {
    "labels": workflow_api.Labels,
    "visits": workflow_api.Visits,
    "tables": corpus_api.Tables,
    "tasks": workflow_api.Tasks,
    "documents": corpus_api.Documents,
    "keys": corpus_api.Keys,
    "checks": corpus_api.Checks,
    "members": projects_api.Members,
    "jobs": jobs_api.Jobs,
    "models": learning_api.Models,
    "auto-accept": learning_api.AutoAccept,
    "snapshots": datasets_api.Snapshots,
    "reports": reports_api.Reports,
}.items():
    project_api.register(prefix, views, f"api-{prefix}")

project_pages = [
    path("", projects.home, name="home"),
    path("label/", workflow.workbench, name="workbench"),
    path("label/roles/", workflow.marking, {"kind": "roles"}, name="roles"),
    path("label/links/", workflow.marking, {"kind": "links"}, name="links"),
    path("my-labels/", workflow.my_labels, name="my-labels"),
    path("misses/", workflow.misses, name="misses"),
    path("review/", review_views.conflicts, name="conflicts"),
    path("review/spot-check/", review_views.spot_check, name="spot-check"),
    path("tasks/", review_views.task_list, name="tasks"),
    path("tasks/<id:pk>/", review_views.task_page, name="task"),
    path("tasks/<id:pk>/decide/", review_views.decide, name="decide"),
    path("tasks/<id:pk>/change/", review_views.change_task, name="change-task"),
    path("documents/", corpus.document_list, name="documents"),
    path("documents/<id:pk>/", corpus.document, name="document"),
    path("tables/<id:pk>/", corpus.table, name="table"),
    path("keys/", key_views.key_list, name="keys"),
    path("keys/preview/", key_views.preview, name="preview"),
    path("keys/<id:pk>/", key_views.key, name="key"),
    path("checks/", key_views.checks, name="checks"),
    path("results/", reports.results_sheet, name="results"),
    path("reports/", reports.report, name="reports"),
    path("models/", learning.model_list, name="models"),
    path("models/<id:pk>/", learning.model, name="model"),
    path("auto-accept/", learning.auto_accept, name="auto-accept"),
    path("exports/", datasets.exports, name="exports"),
    path("jobs/", jobs.job_list, name="jobs"),
    path("jobs/<id:pk>/", jobs.job, name="job"),
    path("members/", projects.members, name="members"),
    path("members/<id:pk>/", projects.change_member, name="member"),
    path("settings/", projects.settings, name="settings"),
    path("activity/", projects.activity, name="activity"),
]
change_password = auth.PasswordChangeView.as_view(
    template_name="accounts/password.html", success_url=reverse_lazy("account")
)
sign_in = auth.LoginView.as_view(
    template_name="accounts/sign_in.html",
    extra_context={"has_sso": bool(settings.KEYCELL_OIDC_URL)},
)
urlpatterns = [
    path("api/projects/<id:project>/", include(project_api.urls)),
    path("api/", include(site_api.urls)),
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs/", SpectacularSwaggerSplitView.as_view(), name="api-docs"),
    path("p/<id:project>/", include(project_pages)),
    path("", projects.projects, name="projects"),
    path("account/", projects.account, name="account"),
    path("account/password/", change_password, name="password"),
    path("account/tokens/<id:pk>/revoke/", projects.revoke_token, name="revoke-token"),
    path("sign-in/", sign_in, name="sign-in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign-out"),
    path("language/", set_language, name="language"),
    path("health/", health.health, name="health"),
    path("health/all/", health.everything, name="health-all"),
    path("metrics/", operations.metrics, name="metrics"),
    path("workers/", operations.workers, name="workers"),
]
if settings.KEYCELL_OIDC_URL:
    urlpatterns += [path("", include("allauth.socialaccount.providers.openid_connect.urls"))]
