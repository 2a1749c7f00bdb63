import faulthandler
import os
import signal
from pathlib import Path

import pytest

from hexterra.gpu import device

# llvmpipe would spend longer optimising each shader than the tests' small pictures take to draw.
os.environ.setdefault("GALLIVM_PERF", "nopt")


def pytest_addoption(parser):
    parser.addoption("--renew-goldens", action="store_true", help="Replace the pictures in tests/golden.")


def _crash_log(config, worker):
    return config.cache.mkdir("crashes") / f"{worker}.txt"


@pytest.fixture(scope="session", autouse=True)
def _logged_crashes(pytestconfig):
    """A worker that crashes leaves its threads' stacks in a file, for the test's report."""
    if worker := os.environ.get("PYTEST_XDIST_WORKER"):
        faulthandler.enable(os.open(_crash_log(pytestconfig, worker), os.O_WRONLY | os.O_CREAT | os.O_TRUNC))


@pytest.hookimpl(optionalhook=True)
def pytest_handlecrashitem(report):
    log = _crash_log(report.node.config, report.node.gateway.id)
    report.longrepr += f"\n{log.read_text()}" if log.exists() else ""


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Keep tests out of the user's cache, unless the caller names one."""
    os.environ.setdefault("HEXTERRA_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session", autouse=True)
def _interruptible():
    """A shell's background job ignores Ctrl-C, and would pass that on to the commands that tests stop."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _no_gl_errors():
    """OpenGL reports a misuse only when it is asked."""
    yield
    if device.context.cache_info().currsize:
        assert device.run(lambda: device.context().error) == "GL_NO_ERROR"


@pytest.fixture(params=["llvmpipe", "gpu"])
def profile(request, monkeypatch):
    """Runs a test under each device profile, on whichever device there is."""
    monkeypatch.setenv("HEXTERRA_PROFILE", request.param)
    return request.param


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI a skip is a failure, unless the test needs third-party data."""
    report = yield
    if report.skipped and os.environ.get("CI") and "third-party test data" not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def data():
    """The folder of third-party files, which is not part of the repository."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("HEXTERRA_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("third-party test data not found; set HEXTERRA_TEST_DATA")
    return folder
