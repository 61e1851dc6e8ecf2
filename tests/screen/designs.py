"""A small design with a screen."""

START = [0x0F, 0x01, 0x87, 0x55]
SOURCE = """
    module easel(write, address[2], bits[8]) -> (busy) {{
        mem picture{sizes} = [0x0f, 0x01, 0x87, 0x55];
        if (write) picture[address] <= bits;
        busy = write;
        show picture as {display};
    }}"""


def source(display="screen", sizes="[4][8]"):
    return SOURCE.format(display=display, sizes=sizes)
