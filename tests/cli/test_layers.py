import pytest

from support.harness import SOURCE


@pytest.mark.parametrize("files, message", [
    ({"libcore/a/x.hpp": "libcore/b/y.hpp", "libcore/b/z.cpp": "libcore/c/deep/w.hpp", "libcore/c/v.cpp": "libcore/a/x.hpp"}, "include each other"),
    ({"libcore/a/x.hpp": "libcore/a/sub/y.hpp", "libcore/a/sub/y.hpp": "libcore/a/x.hpp"}, "include each other"),
    ({"libcore/a/x.hpp": "profiles/y.hpp"}, "a layer above"),
])
def test_the_check_of_the_layers_finds_what_breaks_them(sh, files, message):
    for name, included in files.items():
        sh.write(name, f'#include "{included}"\n')
    assert message in sh(f"{SOURCE}/tests/tools/check_layers.py", 1).stderr
