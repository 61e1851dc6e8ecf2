// Fourteen instructions in all: 3 squared as 1 + 3 + 5, which is 9.

volatile int odd[] = {1, 3, 5};

int main(void) {
    return odd[0] + odd[1] + odd[2];
}
