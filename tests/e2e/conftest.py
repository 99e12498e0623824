import shutil
import sys

import pytest

pytest.register_assert_rewrite("support")
import support  # noqa: E402

# Some tests make their large inputs as the benchmarks do.
sys.path.append(str(support.ROOT / "scripts"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a module's compiles run on one worker."""
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        compiler = "".join(str(parameters.get(name, "")) for name in ("clang", "gcc", "rustc", "compiler"))
        item.add_marker(pytest.mark.xdist_group(f"{item.module.__name__}{compiler}"))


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
