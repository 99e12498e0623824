import shutil
import signal
import sys
from pathlib import Path

import pytest

# For the recordings, and the benchmarks' large inputs.
ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "tests"), str(ROOT / "scripts")]
pytest.register_assert_rewrite("support", "diffing", "trying", "tuning")
import recordings  # noqa: E402
import support  # noqa: E402
import trying  # noqa: E402


def pytest_configure(config):
    # Under nohup, or in a script's background, every command would inherit these as ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in (signal.SIGHUP, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)
    config.addinivalue_line("markers", "recorded: it reads a checked-in recording")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a module's compiles run on one worker. The longest such groups begin, so that none is left to end alone."""
    items.sort(key=lambda item: item.module.__name__ not in ("test_page", "test_vast"))
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        compiler = "".join(str(parameters.get(name, "")) for name in ("clang", "gcc", "rustc", "compiler"))
        item.add_marker(pytest.mark.xdist_group(f"{item.module.__name__}{compiler}"))
        if "recorded" in item.fixturenames:
            item.add_marker("recorded")


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """A copy of tests/recordings. `recorded / "cxx/overloads"` is like a folder in which that build has just been recorded."""
    return shutil.copytree(recordings.TOP, tmp_path_factory.mktemp("checked-in") / "recordings")


@pytest.fixture(scope="session")
def side(recorded):
    """Gives the profile of a build in tests/recordings/changes."""
    return lambda name: recorded / "changes" / name / recordings.RECIPES[f"changes/{name}"].profile


@pytest.fixture(params=["this kernel", "no namespaces", "nor Landlock"])
def kernel(request, tmp_path_factory):
    """The words to put before a command."""
    also = {"no namespaces": "SYS_unshare", "nor Landlock": "444"}.get(request.param)
    return [support.compile_c(tmp_path_factory.mktemp("kernel"), trying.WITHOUT_CALLS, "without", f"-DALSO={also}")] if also else []


def each_of(name, compilers):
    @pytest.fixture(scope="module", params=compilers, name=name)
    def installed(request):
        assert shutil.which(request.param), f"{request.param} is missing: run scripts/test"
        return request.param

    return installed


clang = each_of("clang", support.CLANGS)
gcc = each_of("gcc", support.GCCS)
rustc = each_of("rustc", support.RUSTCS)
compiler = each_of("compiler", support.CLANGS + support.GCCS)
