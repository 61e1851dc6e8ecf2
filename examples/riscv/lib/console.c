// Joins picolibc's streams to the console. The linker drops what a program does not use.

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../computer.h"

enum { END_OF_INPUT = 4, DELETE = 127 };

static int put(char letter, FILE *stream) {
    return console = (unsigned char)letter;
}

// As under Unix, a line is echoed and can be corrected before the program gets it.
// One that fills the buffer is handed over in pieces.
static int get(FILE *stream) {
    static unsigned char line[80], length, taken;
    static int last;
    if (taken == length && !feof(stream)) {
        taken = length = 0;
        while (length < sizeof line) {
            int key = console;
            if (key < 0) continue;
            int ends_a_crlf = key == '\n' && last == '\r';
            last = key;
            if (ends_a_crlf) continue;
            if (key == END_OF_INPUT) break;
            if (key != '\b' && key != DELETE) {
                console = line[length++] = key == '\r' ? '\n' : key;
                if (line[length - 1] == '\n') break;
            } else if (length) {
                while (--length && (line[length] & 0xc0) == 0x80) {}  // all of a UTF-8 character
                console = '\b', console = ' ', console = '\b';
            }
        }
    }
    return taken < length ? line[taken++] : _FDEV_EOF;
}

static FILE output = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);
static FILE input = FDEV_SETUP_STREAM(NULL, get, NULL, _FDEV_SETUP_READ);
FILE *const stdin = &input, *const stdout = &output, *const stderr = &output;

// A failed assert ends here, with the status that a shell would give.
__attribute__((weak)) void abort(void) {
    _exit(134);
}
