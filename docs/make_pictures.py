"""Make every picture in docs/pictures/.

    python docs/make_pictures.py [--patterns FOLDER] [NAME...]

FOLDER/NAME.mc is used if it exists, and is otherwise compiled from NAME.hdl under examples/.
It needs selenium; the pages also need chromium and chromedriver, and `golly` and `screen`
need Golly and Xvfb.
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from diagrams import DIAGRAMS
from PIL import ImageGrab
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.support.wait import WebDriverWait

import lifecircuit
from lifecircuit.life.gliders import PERIOD

DOCS = Path(__file__).resolve().parent
MOST_BYTES = {".gif": 300_000, ".png": 700_000}
PAUSE = 2 * PERIOD  # for which a settled answer stays on show
TWO_BITS = ["a=0,b=0", "a=1,b=0", "a=1,b=1", "a=0,b=1"]

# The inputs of each step or clock cycle, generations a frame, and pixels along the longer side.
ANIMATIONS = {
    "not": (["a=0", "a=1"], 8, 400),
    "and": (TWO_BITS, 12, 400),
    "or": (TWO_BITS, 15, 440),
    "xor": (TWO_BITS, 20, 400),
    "half_adder": (TWO_BITS, 30, 520),
    "adder": (["a=15,b=0", "a=15,b=1"], PERIOD, 640),
    "flip_flop": (["data=1,store=1", "data=0,store=0", "data=0,store=1", "store=0"], PERIOD, 480),
    "loop_memory": (["address=9,data=15,write=1", "write=0"], 16 * PERIOD, 720),
    "serial_adder": (["adds=1"], PERIOD, 520),
    "counter": (["enable=1"] * 4, 3 * PERIOD, 640),
}
# The clock cycle to show.
STILLS = {
    "array": 0,
    "decimal_counter": 42,
    "turing_machine": 14,
    "primes": 96,
    "life": 4,
    "computer": 53,
}
STILL_SIZE = 940
# Designs that are no examples.
SOURCES = {
    "array": """module array(address[8], data[8], write) -> (value[8]) {
        mem words[256][8] = [(i * i * 37 >> 3) % 256 for i in 0..256];
        if (write) words[address] <= data;
        value = words[address];
    }"""
}
PAGE_CYCLES = 21
BASIC = ["print 6 * 7", "10 for i = 1 to 8: print i * i,: next i", "run"]
# How far each piece of the game is moved to the right, and the seconds for which it is dropped.
PIECES = [(-3, 1.2), (4, 1.2), (0, 1.1), (-3, 1.0), (3, 1.0), (1, 0.3)]
PAGE_SIZE = 1400, 900
GOLLY_SIZE = 940, 700
# Starts the bundle's script, and says when it has drawn the pattern and the status line.
GOLLY_SCRIPT = """
local g = golly()
golly = function() return g end
local sleep = g.sleep
g.sleep = function(time) io.open("ready", "w"):close() sleep(time) end
g.setoption("showfiles", 0)
g.open("adder.rle")
dofile("adder.lua")
"""
MARQUEE_CYCLES = 8 * 31  # its whole message has then come in
SCREEN_SIZE = 1240, 620
SCREEN_SCRIPT = """
local g = golly()
g.setoption("showfiles", 0)
g.open("marquee.rle")
g.fit()
g.update()
io.open("ready", "w"):close()
"""


def run(*words: object) -> None:
    subprocess.run([sys.executable, "-m", "lifecircuit", *map(str, words)], check=True)


def compiled(name: str, patterns: Path) -> Path:
    pattern = patterns / f"{name}.mc"
    if not pattern.exists():
        flags = ["--effort", "low", *["--bare"] * (name in ANIMATIONS or name in SOURCES)]
        flags += ["--form", "serial"] * name.startswith("serial")
        if name in SOURCES:
            (source := patterns / f"{name}.hdl").write_text(SOURCES[name])
        else:
            (source,) = DOCS.parent.glob(f"examples/**/{name}.hdl")
        run("compile", source, "-o", pattern, *flags)
    return pattern


@contextmanager
def in_page(name: str, picture: Path, patterns: Path, scratch: Path) -> Iterator[WebDriver]:
    """Opens a design's page, and takes its picture afterwards."""
    run("view", compiled(name, patterns), "-o", scratch / "page.html", "--no-open")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage"):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        width, height = PAGE_SIZE
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        driver.get((scratch / "page.html").as_uri())
        act(driver, "")
        yield driver
        time.sleep(3)  # for the camera to come to rest
        driver.save_screenshot(picture)


def act(driver: WebDriver, script: str, done: str = "document.body.ariaBusy == 'false'") -> None:
    driver.execute_script(script)
    WebDriverWait(driver, 600).until(lambda _: driver.execute_script(f"return {done}"))


def page(patterns: Path, scratch: Path) -> Path:
    picture = DOCS / "pictures" / "page.png"
    with in_page("computer", picture, patterns, scratch) as driver:
        act(driver, "tick.click();" * PAGE_CYCLES)
        act(driver, "viewer.tabs.open('inspector')")
        act(driver, "[...tree.querySelectorAll('.name')].find(n => n.textContent == 'alu').click()")
        act(driver, "fit.click()")
    return picture


def riscv(patterns: Path, scratch: Path) -> Path:
    picture = DOCS / "pictures" / "riscv.png"
    image = DOCS.parent / "examples" / "riscv" / "basic.hex"
    run("program", compiled("riscv", patterns), f"ram={image}", "-o", scratch / "basic.mc")
    with in_page("basic", picture, scratch, scratch) as driver:
        for line in BASIC:
            act(driver, "", "terminal.value.endsWith('> ')")
            ActionChains(driver).send_keys(line, Keys.ENTER).pause(1).perform()
        act(driver, "", "terminal.value.endsWith('> ')")
    return picture


def blocks(patterns: Path, scratch: Path) -> Path:
    picture = DOCS / "pictures" / "blocks.png"
    with in_page("blocks", picture, patterns, scratch) as driver:
        for shift, seconds in PIECES:
            keys = ActionChains(driver)
            for _ in range(abs(shift)):
                keys.send_keys(Keys.LEFT if shift < 0 else Keys.RIGHT).pause(0.2)
            keys.key_down(Keys.DOWN).pause(seconds).key_up(Keys.DOWN).pause(0.8).perform()
        act(driver, "play.click()")
        act(driver, "tick.click()")
        act(driver, "settle.click()")
    return picture


def golly(_patterns: Path, scratch: Path) -> Path:
    picture = DOCS / "pictures" / "golly.png"
    source = DOCS.parent / "examples" / "adder.hdl"
    run("compile", source, "-o", scratch / "adder.zip", "--set", "a=11,b=6")
    zipfile.ZipFile(scratch / "adder.zip").extractall(scratch)
    return in_golly(GOLLY_SCRIPT, GOLLY_SIZE, picture, scratch)


def screen(patterns: Path, scratch: Path) -> Path:
    pattern = compiled("marquee", patterns)
    circuit = lifecircuit.load(pattern)
    shown = MARQUEE_CYCLES * circuit.clock + circuit.settle
    run("run", pattern, "-g", shown, "-o", scratch / "marquee.rle")
    return in_golly(SCREEN_SCRIPT, SCREEN_SIZE, DOCS / "pictures" / "screen.png", scratch)


def in_golly(script: str, size: tuple[int, int], picture: Path, scratch: Path) -> Path:
    """Takes its picture once the script has made the file `ready`."""
    (scratch / "start.lua").write_text(script)
    (scratch / "ready").unlink(missing_ok=True)
    width, height = size
    (scratch / ".golly").mkdir(exist_ok=True)
    (scratch / ".golly" / "GollyPrefs").write_text(f"main_window=0,0,{width},{height}\n")
    program = shutil.which("golly", path=os.environ["PATH"] + os.pathsep + "/usr/games")
    server = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{width}x{height}x24"]
    started = [subprocess.Popen(server, stdout=subprocess.PIPE, text=True)]
    try:
        display = f":{started[0].stdout.readline().strip()}"
        environment = os.environ | {"HOME": str(scratch), "DISPLAY": display}
        started.append(subprocess.Popen([program, scratch / "start.lua"], env=environment))
        deadline = time.monotonic() + 120
        while not (scratch / "ready").exists():
            if time.monotonic() > deadline:
                raise TimeoutError("Golly did not start the script")
            time.sleep(0.2)
        time.sleep(10)  # Golly paints its window later, and slowly on a busy machine
        ImageGrab.grab(xdisplay=display).save(picture, optimize=True)
    finally:
        for process in reversed(started):
            process.terminate()
            process.wait()
    return picture


SCREENSHOTS = {"page": page, "riscv": riscv, "blocks": blocks, "golly": golly, "screen": screen}


def make(name: str, patterns: Path, scratch: Path) -> Path:
    if name in SCREENSHOTS:
        return SCREENSHOTS[name](patterns, scratch)
    if name in DIAGRAMS:
        picture = DOCS / "pictures" / f"{name}.png"
        DIAGRAMS[name]().save(picture, optimize=True)
        return picture
    pattern = compiled(name, patterns)
    circuit = lifecircuit.load(pattern)
    hold = circuit.clock or circuit.settle + PAUSE
    if name in STILLS:
        picture = DOCS / "pictures" / f"{name}.png"
        shot = ["-g", STILLS[name] * hold + circuit.settle, "--size", STILL_SIZE]
    else:
        picture = DOCS / "pictures" / f"{name}.gif"
        steps, stride, size = ANIMATIONS[name]
        shot = ["-g", f"0:{len(steps) * hold}:{stride}", "--size", size]
        for number, values in enumerate(steps):
            shot += ["--at", number * hold, values]
    run("render", pattern, "-o", picture, *shot)
    return picture


def main() -> int:
    known = [*DIAGRAMS, *ANIMATIONS, *STILLS, *SCREENSHOTS]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    parser.add_argument("--patterns", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"no picture is called {unknown[0]}; choose from {', '.join(known)}")
    too_large = False
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.names or known:
            picture = make(name, options.patterns or Path(scratch), Path(scratch))
            size = picture.stat().st_size
            over = size > MOST_BYTES[picture.suffix]
            print(f"{picture.name}: {size:,} bytes" + ", which is too large" * over, flush=True)
            too_large |= over
    return int(too_large)


if __name__ == "__main__":
    sys.exit(main())
