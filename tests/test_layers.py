"""A package imports only from the layers above it, and start-up stays light."""

import ast
import re
import subprocess
import sys
from collections import defaultdict

import pytest

LAYERS = [
    {"diagnostics", "resources", "files", "schemas", "options", "jit"},
    {"life"},
    {"engines"},
    {"netlist"},
    {"frontend"},
    {"logic"},
    {"optimise"},
    {"library"},
    {"circuit"},
    {"memory", "words"},
    {"mapping"},
    {"layout"},
    {"flow", "estimate"},
    {"machine"},
    {"prove"},
    {"run"},
    {"testbench"},
    {"verify"},
    {"present"},
    {"api"},
    {"watch"},
    {"testing", "cli", "__init__", "__main__", "__version__"},
]
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names}
BUILDERS = ("optimise", "memory", "words", "mapping", "layout", "flow")
COMPILER = ("netlist", "frontend", "logic", "library", "circuit", *BUILDERS)
# The compiler never simulates, and the prover shares no logic with what it checks.
FORBIDDEN = {(user, "engines") for user in COMPILER}
FORBIDDEN |= {(user, name) for user in ("machine", "prove") for name in BUILDERS}


def imported_packages(text):
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "use absolute imports"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        yield from (name.split(".")[1] for name in names if name.startswith("lifecircuit."))


def violations(user, text):
    used = set(imported_packages(text))
    return sorted(name for name in used if RANK[name] > RANK[user] or (user, name) in FORBIDDEN)


def test_every_import_points_upwards(checkout):
    package = checkout / "lifecircuit"
    found = {
        str(path.relative_to(package)): violations(
            path.relative_to(package).parts[0].removesuffix(".py"), path.read_text(encoding="utf-8")
        )
        for path in package.rglob("*.py")
    }
    assert len(found) > len(RANK)
    assert {path: names for path, names in found.items() if names} == {}


def test_no_two_classes_share_a_name(checkout):
    homes = defaultdict(list)
    for path in (checkout / "lifecircuit").rglob("*.py"):
        for name in re.findall(r"^class (\w+)", path.read_text(encoding="utf-8"), re.MULTILINE):
            homes[name].append(str(path.relative_to(checkout)))
    assert len(homes) > 100
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


@pytest.mark.parametrize(
    ("user", "line", "wrong"),
    [
        ("life", "import lifecircuit.engines.hashlife", "engines"),
        ("layout", "def f():\n from lifecircuit.engines import create_engine", "engines"),
        ("prove", "from lifecircuit import layout", "layout"),
    ],
)
def test_a_wrong_import_is_seen(user, line, wrong):
    assert violations(user, line) == [wrong]


@pytest.mark.parametrize(
    "words", [["--help"], ["compile", "--help"], ["compile", "bad.hdl", "-o", "bad.rle"]]
)
def test_help_and_syntax_errors_load_no_heavy_library(words, tmp_path):
    (tmp_path / "bad.hdl").write_text("module broken(a) -> (y) { y = ; }")
    command = [sys.executable, "-X", "importtime", "-m", "lifecircuit", *words]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == (0 if "--help" in words else 2)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numba", "numpy", "networkx", "rich", "PIL", "pysat", "aigverse"}
