"""A small design with a screen."""

START = [0x0F, 0x01, 0x87, 0x55]
SOURCE = """
    module easel(write, address[2], bits[8]) -> (busy) {{
        mem picture{sizes} = [0x0f, 0x01, 0x87, 0x55];
        if (write) picture[address] <= bits;
        busy = write;
        show picture as {display};
    }}"""


# Three words to a row, an address with bits to spare, a read, and a write to part of a word.
READ = """
    module easel(write, address[4], bits[4]) -> (seen[8]) {
        mem picture[9][8] = [0x0f, 0x01, 0x87, 0x55, 1, 2, 3, 4, 0xff];
        if (write) picture[address][5:2] <= bits;
        seen = picture[address];
        show picture as screen(24);
    }"""


def source(display="screen", sizes="[4][8]"):
    return SOURCE.format(display=display, sizes=sizes)
