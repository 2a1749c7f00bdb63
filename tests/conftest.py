import os
import signal
from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption("--renew-goldens", action="store_true", help="Replace the pictures in tests/golden.")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Keep tests out of the user's cache, unless the caller names one."""
    os.environ.setdefault("HEXTERRA_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session", autouse=True)
def _interruptible():
    """A shell's background job ignores Ctrl-C, and would pass that on to the commands that tests stop."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data():
    """The folder of third-party files, which is not part of the repository."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("HEXTERRA_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("third-party test data not found; set HEXTERRA_TEST_DATA")
    return folder
