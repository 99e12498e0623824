import shutil

import pytest

pytest.register_assert_rewrite("support")
import support  # noqa: E402


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a module's compiles run on one worker."""
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        compiler = parameters.get("clang", parameters.get("gcc", parameters.get("rustc", "")))
        item.add_marker(pytest.mark.xdist_group(f"{item.module.__name__}{compiler}"))


@pytest.fixture(scope="module", params=support.CLANGS)
def clang(request):
    assert shutil.which(request.param), f"{request.param} is missing: run scripts/test"
    return request.param


@pytest.fixture(scope="module", params=support.RUSTCS)
def rustc(request):
    assert shutil.which(request.param), f"{request.param} is missing: run scripts/test"
    return request.param


@pytest.fixture(scope="module", params=support.GCCS)
def gcc(request):
    assert shutil.which(request.param), f"{request.param} is missing: run scripts/test"
    return request.param
