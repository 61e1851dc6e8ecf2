"""Small designs with a console."""

# It prints ">", and then takes a byte in every fourth cycle, and prints it in the same one.
ECHO = """
module echo(key[8], valid) -> (byte[8], strobe, ready) {
    reg phase[2], greeted;
    phase <= phase + 1;
    greeted <= 1;
    ready = phase == 3;
    strobe = !greeted || ready && valid;
    byte = greeted ? key : '>';
    console output byte when strobe;
    console input key when valid until ready;
}
"""
# Its `ready` answers `valid`, a cycle late.
SHY = """
module shy(key[8], valid) -> (byte[8], ready) {
    reg ready;
    ready <= valid && !ready;
    byte = key;
    console output byte when ready;
    console input key when valid until ready;
}
"""
