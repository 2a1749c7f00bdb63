import pytest
from browser import THREES, chromium, installed


@pytest.fixture(scope="module")
def browser():
    """Ends with the module, since Playwright's event loop would get in the way of other tests."""
    with chromium() as running:
        yield running


@pytest.fixture(scope="module", params=THREES)
def three(request):
    return installed(request.param)
