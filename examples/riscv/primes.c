// Shows each prime below 100, found by the sieve of Eratosthenes, and then their count: 25.

extern volatile unsigned result;

static char struck[100];

int main(void) {
    int count = 0;
    for (unsigned n = 2; n < sizeof struck; n++) {
        if (struck[n]) continue;
        result = n;
        count++;
        for (unsigned multiple = 2 * n; multiple < sizeof struck; multiple += n) {
            struck[multiple] = 1;
        }
    }
    return count;
}
