import pytest
from browser import THREES, installed, open_window


@pytest.fixture(scope="module")
def window():
    """Ends with the module, since Playwright's event loop would get in the way of other tests."""
    with open_window() as opened:
        yield opened


@pytest.fixture(scope="module", params=THREES)
def three(request):
    return installed(request.param)
