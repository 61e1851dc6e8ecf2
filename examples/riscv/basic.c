// A BASIC with 32-bit whole numbers, which fits the 4 KiB computer with room for a program.
//
// A line that starts with a number is stored, and any other runs at once. docs/riscv.md lists the
// statements. It uses the console directly, since stdio would take the program's room.

#include <string.h>

#include "computer.h"

enum { LINE = 72, DEPTH = 6 };
enum { STACK = 320, DEEPEST_CALLS = 144 };  // bytes: kept free, and needed between two checks

// In the order of WORDS.
enum { PRINT, INPUT, LET, IF, GOTO, GOSUB, RETURN, FOR, NEXT, END, REM, LIST, RUN, NEW };
static const char WORDS[] = "PRINT INPUT LET IF GOTO GOSUB RETURN FOR NEXT END REM LIST RUN NEW ";

// The stored program is its text, a line after another, in all the memory below the stack.
extern char program[] __asm__("__heap_start"), stack_top[];

// Registers that C leaves free hold what is used most, to keep the code short.
register char *at __asm__("gp");  // the next character to run
register struct state {
    int variables[26], size;  // of the program
    struct frame { char *at; int *counter, last; } *top, frames[DEPTH];  // of GOSUB and FOR
    char typed[LINE];
} *s __asm__("tp");
static struct state state;

_Noreturn void _start(void);

// Prints up to the character `end`, or the end of the text.
static char *say_until(const char *text, char end) {
    while (*text && *text != end) console = *text++;
    return (char *)text;
}

static void say_number(int number) {
    if (number < 0) console = '-';
    unsigned size = number < 0 ? -(unsigned)number : number;
    if (size > 9) say_number(size / 10);
    console = '0' + size % 10;
}

// Names the fault and its line. Starting again then empties the stack, but keeps all else.
static _Noreturn void fail(const char *fault) {
    say_until(fault, 0);
    if (at > program) {
        while (at > program && at[-1] != '\n') at--;
        console = ' ';
        say_until(at, '\n');
    }
    console = '\n';
    _start();
}

static void ask(const char *prompt) {
    say_until(prompt, 0);
    for (char *end = at;;) {
        int key = console;
        if (key == '\b' || key == 127) {
            if (end > at) end--, say_until("\b \b", 0);
        } else if (key == '\n' || (key >= ' ' && end < s->typed + LINE - 4)) {
            console = *end++ = key;
            *end = 0;
            if (key == '\n') return;
        }
    }
}

static int peek(void) {
    while (*at == ' ') at++;
    return *at;
}

// Takes a word in either case, or a mark. It ends at a space.
static int take(const char *word) {
    peek();
    char *next = at;
    for (; *word != ' '; word++, next++) {
        if ((*next >= 'a' ? *next - 32 : *next) != *word) return 0;
    }
    at = next;
    return 1;
}

static void need(const char *word) {
    if (!take(word)) fail("?SYNTAX");
}

static void skip_line(void) {
    while (*at != '\n') at++;
}

static int *variable(void) {
    unsigned index = (peek() | 32) - 'a';
    if (index >= 26) fail("?SYNTAX");
    at++;
    return s->variables + index;
}

static int digits(void) {
    unsigned value = 0;
    for (peek(); *at - 48u <= 9; at++) value = 10 * value + *at - '0';
    return value;
}

// Takes operators that bind at least as tightly as `level`: comparisons 0, sums 1, products 2.
static int expression(int level) {
    if ((char *)__builtin_frame_address(0) < program + s->size + DEEPEST_CALLS) fail("?MEMORY");
    int left, mark = peek();
    if (mark == '-') at++, left = -expression(3);
    else if (mark == '(') at++, left = expression(0), need(") ");
    else left = mark - 48u <= 9 ? digits() : *variable();
    for (;;) {
        mark = peek();
        int own = mark - 60u < 3 ? 0 : mark == '+' || mark == '-' ? 1
                : mark == '*' || mark == '/' || mark == '%' ? 2 : -1;
        if (own < level) return left;
        if (own) at++;
        else for (mark = 0; *at - 60u < 3; at++) mark |= 1 << (*at - '<');  // a bit each for < = >
        int right = expression(own + 1);
        if (!own) left = mark >> ((left >= right) + (left > right)) & 1;
        else if (mark == '+') left += right;
        else if (mark == '-') left -= right;
        else if (mark == '*') left *= right;
        else if (!right) fail("?DIVISION");
        else left = mark == '/' ? left / right : left % right;
    }
}

// The start of the first line whose number is at least this, or the end of the program.
static char *find(unsigned number) {
    char *back = at, *line = at = program;
    for (; *at && digits() < number; line = ++at) skip_line();
    at = back;
    return line;
}

static void store(int number) {
    char *line = find(number), *next = find(number + 1);
    int length = peek() == '\n' ? 0 : strlen(s->typed), rest = strlen(next) + 1;
    int size = line - program + length + rest;
    if (size + STACK > stack_top - program) fail("?MEMORY");
    s->size = size;
    memmove(line + length, next, rest);
    memmove(line, s->typed, length);
}

static void push(int *counter, int last) {
    if (s->top == s->frames + DEPTH) fail("?MEMORY");
    *s->top++ = (struct frame){at, counter, last};
}

static int *assign(void) {
    int *target = variable();
    need("= ");
    *target = expression(0);
    return target;
}

static void print(void) {
    int mark = 0;
    while (peek() != '\n' && *at != ':') {
        mark = *at++;
        if (mark == ',') console = ' ';
        else if (mark == '"') for (; *at != '\n' && *at++ != '"';) console = at[-1];
        else if (mark != ';') at--, say_number(expression(0));
    }
    if (mark != ',' && mark != ';') console = '\n';
}

static void statement(void) {
    int word = PRINT, *target;
    for (const char *name = WORDS; *name && !take(name); word++) while (*name++ != ' ') {}
    struct frame *frame = s->top - 1;
    if (word == PRINT) print();
    else if (word == INPUT) {
        target = variable();
        char *back = at;
        at = s->typed + strlen(s->typed) + 1;  // the command that is running must stay
        ask("? ");
        *target = expression(0);
        at = back;
    } else if (word == IF) {
        int holds = expression(0);
        need("THEN ");
        if (!holds) skip_line();
    } else if (word == GOTO || word == GOSUB) {
        int number = expression(0);
        if (find(number) == find(number + 1)) fail("?LINE");
        if (word == GOSUB) push(0, 0);
        at = find(number), digits();
    } else if (word == FOR) {
        target = assign();
        need("TO ");
        if (frame >= s->frames && frame->counter == target) s->top = frame;  // left by a GOTO
        push(target, expression(0));
    } else if (word == NEXT || word == RETURN) {
        if (frame < s->frames || frame->counter != (word == NEXT ? variable() : 0)) fail("?NESTING");
        if (word == RETURN) at = frame->at, s->top = frame;
        else if ((*frame->counter)++ < frame->last) at = frame->at;
        else s->top = frame;
    } else if (word == REM) skip_line();
    else if (word == LIST) say_until(program, 0);
    else if (word == RUN) s->top = s->frames, at = program, digits();
    else if (word == NEW) *program = s->size = 0, _start();
    else if (word == END) _start();
    else assign();
}

int main(void) {
    s = &state;
    if (!s->top) say_until("BASIC\n", 0);
    s->top = s->frames, at = s->typed;
    ask("> ");
    if (peek() - 48u <= 9) store(digits());
    else while (peek()) {
        if (*at == '\n') at++, digits();
        else if (*at == ':') at++;
        else statement();
    }
    _start();
}
