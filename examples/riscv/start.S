# The first instructions of every program: set up the stack, call main, show what it returns, halt.
# Memory that the image does not fill starts at 0, so .bss needs no clearing.

    .section .text.start, "ax"
    .globl _start, _exit
_start:
    lui  sp, %hi(stack_top)
    addi sp, sp, %lo(stack_top)
    addi tp, zero, %lo(thread_data)
    call main
_exit:
    lui  t0, %hi(result)
    sw   a0, %lo(result)(t0)
    ecall
