// 12 factorial, 479001600, by recursion. RV32I cannot multiply, so libgcc does.

volatile unsigned twelve = 12;

static unsigned factorial(unsigned n) {
    return n < 2 ? 1 : n * factorial(n - 1);
}

int main(void) {
    return factorial(twelve);
}
