// Shows the Fibonacci numbers, and stops at the tenth: 55, or 37 in hex.

extern volatile unsigned result;

int main(void) {
    unsigned previous = 0, present = 1;
    for (int n = 1; n < 10; n++) {
        result = present;
        unsigned next = previous + present;
        previous = present;
        present = next;
    }
    return present;
}
