// The Mandelbrot set, in fixed point with 12 bits after the point.

enum { ONE = 1 << 12, MOST_STEPS = 32 };

// How many steps a point takes to escape. The picture spans -2.2 to 0.8, and -1.2 to 1.2.
static int steps(int column, int columns, int row, int rows) {
    int real = 3 * ONE * column / columns - 11 * ONE / 5;
    int imaginary = 6 * ONE / 5 * (2 * row + 1 - rows) / rows;
    int x = 0, y = 0, count = 0;
    for (; count < MOST_STEPS; count++) {
        int xx = x * x / ONE, yy = y * y / ONE;
        if (xx + yy > 4 * ONE) break;
        y = 2 * x * y / ONE + imaginary;
        x = xx - yy + real;
    }
    return count;
}
