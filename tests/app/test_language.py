import gettext
import re

import pytest
from django.conf import settings


@pytest.mark.parametrize(("code", "text"), [("ja", "このセルに決定"), ("zh-hans", "选定此单元格")])
def test_the_workbench_is_translated(team, code, text):
    team.first.client.post("/language/", {"language": code}, format="multipart")
    assert text in team.first.page("label/")


@pytest.mark.parametrize("locale", ["ja", "zh_Hans"])
def test_every_message_is_translated_and_compiled(locale):
    folder = settings.LOCALE_PATHS[0]
    source = (folder / locale / "LC_MESSAGES" / "django.po").read_text()
    compiled = gettext.translation("django", folder, [locale])
    messages = re.findall(r'\n(?:\n|#.*\n)msgid "(.+)"\nmsgstr "(.*)"', source)
    assert len(messages) > 400
    assert [message for message, text in messages if compiled.gettext(message) != text] == []
