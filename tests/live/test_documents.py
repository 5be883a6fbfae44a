from decimal import Decimal

import pytest
from playwright.sync_api import expect

from tests.live.test_marking import idle
from tests.live.test_story import go
from tests.samples import ASKED
from tests.team import Team


@pytest.mark.parametrize("name", list(ASKED)[:3])
def test_from_a_pdf_to_its_value_in_the_results(open_page, shared, name):
    key, value = next(iter(ASKED[name].items()))
    page = open_page(Team(labels_per_task=1).admin, "documents/")
    page.get_by_label("Choose files").set_input_files(shared.parent / "documents" / name)
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("Documents: 1.")).to_be_visible()
    go(page, "Keys")
    page.get_by_label("Keys, one on each line").fill(key)
    page.get_by_role("button", name="Add keys").click()
    expect(page.get_by_role("link", name=key)).to_be_visible()
    idle()
    go(page, "Label")
    expect(page.locator(".cursor")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing to label right now")).to_be_visible()
    go(page, "Results")
    expect(page.locator(".results .settled a")).to_have_text(f"{Decimal(value):,f}")
