// Prints the Mandelbrot set on the console, and returns how many of its characters are inside.

#include <stdio.h>

#include "mandelbrot.h"

enum { COLUMNS = 60, ROWS = 23 };

int main(void) {
    int inside = 0;
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            int count = steps(column, COLUMNS, row, ROWS);
            inside += count == MOST_STEPS;
            putchar(count == MOST_STEPS ? '#' : count > 11 ? '*' : "   ..,:;--=+"[count]);
        }
        putchar('\n');
    }
    return inside;
}
