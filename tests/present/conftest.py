"""Headless browsers, and a handle on the page inside one."""

import shutil
from dataclasses import replace

import pytest

from lifecircuit.circuit.model import Blueprint, Label, Owner
from lifecircuit.diagnostics import Span
from lifecircuit.present.page import page_html

PATIENCE = 120  # seconds
ENTER = "\ue007"
WATCH = """<script>errors = []; onerror = (message) => errors.push(message);
onunhandledrejection = ({reason}) => errors.push(`${reason}`)</script>"""


class Page:
    def __init__(self, driver, path=None):
        self.driver, self.path = driver, path

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def text(self, selector):
        return self.find(selector).get_property("textContent")

    def number(self, selector):
        return int(self.text(selector).replace(",", ""))

    def output(self, name):
        return self.number(f'output[aria-label="{name}"]')

    def wait_until(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        WebDriverWait(self.driver, PATIENCE, 0.05).until(lambda _: condition())

    def wait(self):
        """Until the worker has done all that it was asked."""
        self.wait_until(lambda: self.find("body").get_attribute("aria-busy") == "false")

    def click(self, selector):
        self.find(selector).click()
        self.wait()

    @property
    def actions(self):
        from selenium.webdriver import ActionChains

        return ActionChains(self.driver, duration=0)

    def press(self, *keys):
        self.actions.send_keys(*keys).perform()

    def field(self, name):
        return self.find(f'input[aria-label="{name}"]')

    def type(self, name, value, ending=ENTER):
        """Click on a field and type."""
        self.field(name).click()
        self.press(str(value), ending)
        self.wait()

    def at_once(self, *selectors):
        """Click on several things before the worker can answer any."""
        script = "for (const one of arguments[0]) document.querySelector(one).click()"
        self.driver.execute_script(script, selectors)
        self.wait()

    def has(self, selector):
        return bool(self.driver.find_elements("css selector", selector))

    def point_at(self, box, point):
        """Move the mouse to a place in the plane, while the whole box is in view."""
        canvas = self.find("#plane")
        room = [max(side - 88, 0.86 * side) for side in map(canvas.size.get, ("width", "height"))]
        zoom = min(room[0] / box.width, room[1] / box.height, 16)
        centre = box.left + box.width / 2, box.top + box.height / 2
        offset = (round((at - middle) * zoom) for at, middle in zip(point, centre, strict=True))
        return self.actions.move_to_element_with_offset(canvas, *offset)

    def pinch(self):
        """Spread two fingers on the picture. The first comes down before the second."""
        from selenium.webdriver.common.actions.action_builder import ActionBuilder

        builder, canvas = ActionBuilder(self.driver), self.find("#plane")
        for way in (-1, 1):
            finger = builder.add_pointer_input("touch", f"finger {way}")
            finger.create_pointer_move(0, 30 * way, 0, canvas)
            if way == 1:
                finger.create_pause(0)
            finger.create_pointer_down(button=0)
            if way == -1:
                finger.create_pause(0)
            for spread in (60, 90):
                finger.create_pointer_move(0, spread * way, 0, canvas)
            finger.create_pointer_up(0)
        builder.perform()

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def at_sizes(self, sizes):
        """Open the page afresh at each size, in a frame: windows cannot be made so small."""
        frame = self.path.with_name("frame.html")
        for width, height in sizes:
            style = f"width:{width}px;height:{height}px;border:0"
            frame.write_text(
                f'<body style="margin:0"><iframe src="page.html" style="{style}"></iframe>'
            )
            self.driver.get(frame.as_uri())
            self.driver.switch_to.frame(self.find("iframe"))
            self.wait()
            yield width, height
            assert self.run("return errors") == []

    def pixels(self):
        return self.driver.execute_script("return document.getElementById('plane').toDataURL()")


@pytest.fixture(scope="session")
def chromium():
    webdriver = pytest.importorskip("selenium.webdriver")
    program, driver_program = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver_program):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for flag in ("headless=new", "no-sandbox", "disable-dev-shm-usage", "window-size=1400,900"):
        options.add_argument(f"--{flag}")
    driver = webdriver.Chrome(options, webdriver.ChromeService(driver_program))
    yield driver
    driver.quit()


@pytest.fixture(scope="session")
def firefox():
    webdriver = pytest.importorskip("selenium.webdriver")
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not (program and (driver_program := shutil.which("geckodriver"))):
        pytest.skip("needs firefox and geckodriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    for flag in ("--headless", "--width=1400", "--height=900"):
        options.add_argument(flag)
    driver = webdriver.Firefox(options, webdriver.FirefoxService(driver_program))
    yield driver
    driver.quit()


def opener(driver, folder):
    def open_page(subject, title="test"):
        path = folder / "page.html"
        text = page_html(subject, title).replace("<title>", WATCH + "<title>", 1)
        path.write_text(text, encoding="utf-8")
        driver.get(path.as_uri())
        page = Page(driver, path)
        page.wait()
        return page

    return open_page


@pytest.fixture
def browse(chromium, tmp_path):
    """`browse(subject)` opens its page. Any error in the browser's console fails the test."""
    yield opener(chromium, tmp_path)
    chromium.get("about:blank")  # a page that is playing would go on taking the processor
    assert chromium.get_log("browser") == []


@pytest.fixture(params=["chromium", "firefox"])
def visit(request, tmp_path):
    """Like `browse`, but the test runs once in each browser."""
    driver = request.getfixturevalue(request.param)
    yield opener(driver, tmp_path)
    errors = driver.execute_script("return window.errors ?? []")
    driver.get("about:blank")
    assert errors == []


@pytest.fixture(scope="session")
def notepad(compiled):
    """A memory, a register and an instance."""
    return compiled("""
        module swap(a[2], b) -> (y[2]) { y = {a[0] ^ b, a[1] & ~b}; }
        module notepad(address[2], data[2], write) -> (word[2], mixed[2]) {
            mem ram[4][2];
            reg wrote;
            if (write) ram[address] <= data;
            wrote <= write;
            word = ram[address];
            mixed = swap(data, wrote);
        }""")


@pytest.fixture(scope="session")
def loops(compiled):
    """A memory of gliders, with more words than one page shows."""
    return compiled(f"""
        module loops(address[8], data[2], write) -> (value[2]) {{
            mem words[140][2] = {[0] * 75 + [2]};
            if (write) words[address] <= data;
            value = words[address];
        }}""")


@pytest.fixture(scope="session")
def awkward_name():
    return "\"' ]] [[ STOP ]] </script><b>$title #G\\\né&"


@pytest.fixture(scope="session")
def awkwardly_named(compiled, awkward_name):
    """An inverter whose every name is full of characters that some format acts on."""
    circuit, name = compiled("not"), awkward_name
    ports, netlist, span = circuit.ports, circuit.netlist, Span(name, 1, 1, name[1:])

    def renamed(owner):
        inputs, outputs = {name: owner.inputs["a"]}, {name + "y": owner.outputs["y"]}
        return replace(owner, inputs=inputs, outputs=outputs)

    blueprint = Blueprint(
        tuple(
            replace(part, role=name, span=span, owner=Owner("instance", name))
            for part in circuit.blueprint.parts
        ),
        tuple(replace(lane, signal=name) for lane in circuit.blueprint.lanes),
        (Label(name, *ports.inputs["a"][0].toggle[0]),),
        ((span, 0),),
    )
    netlist = replace(renamed(netlist), name=name)
    return replace(circuit, ports=renamed(ports), netlist=netlist, blueprint=blueprint)
