import shutil

import pytest

pytest.register_assert_rewrite("support")
import support  # noqa: E402


@pytest.fixture(scope="module", params=support.CLANGS)
def clang(request):
    assert shutil.which(request.param), f"{request.param} is missing: run scripts/test"
    return request.param
