"""Following docs/state-machine.md gives the output that it shows."""

import re
from pathlib import Path


def test_the_bug_is_found_and_mended(checkout, cli, tmp_path, monkeypatch):
    page = (checkout / "docs/state-machine.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```(?:hdl|text)\n(.*?)```", page, re.DOTALL)
    first, passing, harder, failing, remedy, mended = blocks[:6]
    second = f"{first}\n{harder}"
    third = re.sub(r" +LOCKED => .*\n", "", second.replace("state <= LOCKED;\n", remedy))
    monkeypatch.chdir(tmp_path)
    for source, shown, status in (first, passing, 0), (second, failing, 1), (third, mended, 0):
        Path("lock.hdl").write_text(source, encoding="utf-8")
        command, output = shown.split("\n", 1)
        result = cli(*command.split()[2:])
        assert (result.output, result.exit_code) == (output, status)
