import os
import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow  # each test starts numba afresh

SCRIPT = """
from lifecircuit.jit import announce_compilation, kernel
announce_compilation()
@kernel(inline="always")
def double(n):
    return 2 * n
@kernel
def quadruple(n):
    return double(double(n))
print(quadruple(1), double(4))
"""
IMPORT_ALL = """
import importlib, pkgutil, lifecircuit
for module in pkgutil.walk_packages(lifecircuit.__path__, "lifecircuit."):
    importlib.import_module(module.name)
print(*lifecircuit.__path__)
"""


@pytest.fixture(autouse=True)
def no_shared_cache(monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)


def run(*arguments, **settings):
    done = subprocess.run(
        [sys.executable, *arguments], env=os.environ | settings, capture_output=True, text=True
    )
    assert done.stdout == "4 8\n", done.stderr
    return done.stderr.count("compiling kernels")


def test_the_notice_comes_once_and_only_from_a_cold_cache(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    assert [run(tmp_path / "script.py") for _ in range(2)] == [1, 0]


def test_kernels_work_where_nothing_can_be_cached(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    blocker = tmp_path / "__pycache__"
    blocker.write_text("a file, so that no folder can be made here or below it")
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocker))
    assert run(tmp_path / "script.py", **places) == 1


def test_every_module_imports_where_nothing_can_be_cached(checkout, tmp_path):
    package = tmp_path / "lifecircuit"
    shutil.copytree(checkout / "lifecircuit", package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("grammars", "library_patterns"):
        shutil.copytree(checkout / name, package / name)
    for marker in package.rglob("__init__.py"):
        marker.with_name("__pycache__").touch()
    places = dict.fromkeys(
        ["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(package / "__pycache__")
    )
    done = subprocess.run(
        [sys.executable, "-c", IMPORT_ALL],
        cwd=tmp_path,
        env=os.environ | places,
        capture_output=True,
        text=True,
    )
    assert done.stdout == f"{package}\n", done.stderr


def write_package(folder, factor=2):
    """A kernel that reaches its constant through a kernel in a second file and a third file."""
    (folder / "package").mkdir(exist_ok=True)
    head = "from lifecircuit.jit import kernel\n"
    files = {
        "package/__init__.py": "",
        "package/constants.py": f"FACTOR = {factor}\n",
        "package/inner.py": f"{head}from package.constants import (\n    FACTOR,\n)\n"
        "@kernel\ndef scale(n):\n    return FACTOR * n\n",
        "package/outer.py": f"{head}from package import inner\n"
        "@kernel\ndef twice(n):\n    return inner.scale(inner.scale(n))\n",
        "script.py": "import sys\nfrom lifecircuit.jit import announce_compilation\n"
        "from package.outer import twice\nannounce_compilation()\n"
        "print(*(twice(eval(word)) for word in sys.argv[1:]))\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder / "script.py"


def test_an_edit_to_an_imported_constant_compiles_the_kernel_again(tmp_path):
    script = write_package(tmp_path, factor=10)
    before = subprocess.run([sys.executable, script, "1"], capture_output=True, text=True)
    assert before.stdout == "100\n"
    write_package(tmp_path, factor=2)
    assert [run(script, "1", "2") for _ in range(2)] == [1, 0]


def test_a_damaged_kernel_is_compiled_again(tmp_path):
    script = write_package(tmp_path)
    run(script, "1", "2")
    (path,) = tmp_path.rglob("*.nbc")
    whole = path.read_bytes()
    middle = len(whole) // 2
    for damaged in (whole[:100], whole[:middle] + b"damage" + whole[middle + 6 :]):
        path.write_bytes(damaged)
        assert run(script, "1", "2") == 1
    assert run(script, "1", "2") == 0


def test_checkouts_share_a_cache_and_only_long_unused_kernels_go(tmp_path):
    cache = tmp_path / "cache"

    def start(name, factor):
        (tmp_path / name).mkdir()
        script = write_package(tmp_path / name, factor)
        return run(script, "1", "2", NUMBA_CACHE_DIR=str(cache))

    assert [start("first", "2"), start("edited", "1 + 1"), start("copy", "2")] == [1, 1, 0]
    old, recent = cache.rglob("*.nbc")
    os.utime(old, (0, 0))
    start("third", "3 - 1")
    assert (old.exists(), recent.exists()) == (False, True)


def test_cold_starts_at_once_keep_each_signature_apart(tmp_path):
    script = write_package(tmp_path)
    words = ["1", "0.5", "1j"]
    starts = [
        subprocess.Popen([sys.executable, script, word], stdout=subprocess.PIPE, text=True)
        for word in words
    ]
    assert [start.communicate()[0] for start in starts] == ["4\n", "2.0\n", "4j\n"]
    warm = subprocess.run([sys.executable, script, *words], capture_output=True, text=True)
    assert (warm.stdout, warm.stderr) == ("4 2.0 4j\n", "")


def test_a_second_process_compiles_the_next_stage(tmp_path):
    script = """
import os
os.cpu_count, os.sched_getaffinity = lambda: 2, lambda _: {0, 1}
from lifecircuit import jit
from lifecircuit.jit import warm_up
from lifecircuit.engines import create_engine
from lifecircuit.life.gliders import Glider
from lifecircuit.life.pattern import Pattern
jit.announce_compilation()
warm_up.use_spare_core()
assert not jit.is_coming("lifecircuit.layout.route.anything")
engine = create_engine(Pattern(Glider(0, 0, 0, 0).cells()), "hashlife")
engine.advance(4000)
print(len(engine.pattern().cells) - 1, 8)
"""
    assert run("-c", script, NUMBA_CACHE_DIR=str(tmp_path)) == 0


def test_the_rehearsal_of_routing_calls_kernels_as_a_layout_does(compiled):
    from lifecircuit.layout.route import rehearsal
    from lifecircuit.layout.route.moves import run_moves, survey

    compiled("and")
    rehearsal.rehearse()
    assert len(run_moves.signatures) == len(survey.signatures) == 1
