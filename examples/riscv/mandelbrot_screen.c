// Draws the Mandelbrot set on the screen of a computer with -D SCREEN=64.

#include "computer.h"
#include "mandelbrot.h"

enum { COLUMNS = 64, ROWS = COLUMNS / 2 };

int main(void) {
    for (int word = 0; word < COLUMNS * ROWS / 32; word++) {
        unsigned pixels = 0;
        for (int bit = 0; bit < 32; bit++) {
            int place = 32 * word + bit;
            unsigned inside = steps(place % COLUMNS, COLUMNS, place / COLUMNS, ROWS) == MOST_STEPS;
            screen[word] = pixels |= inside << bit;
        }
    }
    return 0;
}
