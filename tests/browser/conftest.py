import pytest

from tests.browser import lab
from tests.conftest import need


@pytest.fixture(scope="module")
def browser():
    need(lab.CHROMIUM, "needs Chromium on the PATH")
    with lab.chromium() as running:
        yield running
