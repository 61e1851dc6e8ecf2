// The computer's devices. link.ld gives their addresses.

extern volatile int result;

// Store a byte to print it. A load takes the next key, or gives -1 at once if there is none.
extern volatile int console;

// Only with -D SCREEN=N: N / 32 words a row, from the top left, with bit 0 on the left.
extern volatile unsigned screen[];
