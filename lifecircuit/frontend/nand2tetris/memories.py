"""The sizes and contents of the built-in memories, which `-D` may change."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.hierarchy import find_file
from lifecircuit.frontend.images import read_image, split_load_address
from lifecircuit.frontend.syntax import suggestion

WORD = 16
ROM = "ROM32K"
ADDRESS_BITS = {
    "RAM8": 3,
    "RAM64": 6,
    "RAM512": 9,
    "RAM4K": 12,
    "RAM16K": 14,
    "Screen": 13,
    ROM: 15,
}


def memory_contents(
    defines: Mapping[str, int | str], used: Collection[str], folders: Sequence[Path], file: Span
) -> dict[str, list[int]]:
    """The start values of each memory that is `used`. A define gives a size, or names an image."""
    contents = {name: [0] * (1 << ADDRESS_BITS[name]) for name in ADDRESS_BITS if name in used}
    for name, value in defines.items():
        if name not in contents:
            known = f"-D can set {', '.join(contents)}" if contents else "leave out -D"
            raise LifeCircuitError(
                f"the chip has no built-in memory `{name}`", file, suggestion(name, contents, known)
            )
        full = len(contents[name])
        if isinstance(value, int):
            if not 0 <= value <= full:
                raise LifeCircuitError(
                    f"`{name}` cannot have {value:,} words", file, f"give 0 to {full:,}, or a file"
                )
            del contents[name][value:]
            continue
        image, load = split_load_address(value)
        if path := find_file(image, [Path(), *folders]):
            words = read_image(path, WORD, full, load=load)
            # A ROM reads 0 past its end, so it need be no longer than its program.
            end = next((n for n in range(full, 1, -1) if words[n - 1]), 1) if name == ROM else full
            contents[name] = words[:end]
        else:
            raise LifeCircuitError(f"cannot find `{value}`", file, "give its folder with -I")
    return contents
