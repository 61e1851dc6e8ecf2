/* Everything shares one memory at address 0: the program, the heap, and the stack at its end. */

ENTRY(_start)

MEMORY { ram (rwx) : ORIGIN = 0, LENGTH = DEFINED(words) ? 4 * words : 4K }

SECTIONS {
    .start : { KEEP(*(.text.start)) } > ram
    /* The C library keeps errno and the like per thread. There is one thread, and these are its. */
    .tdata : ALIGN(8) { thread_data = .; *(.tdata* .tbss* .tcommon) } > ram
    .text : { *(.text*) } > ram
    .data : { *(.rodata* .srodata* .data* .sdata*) } > ram
    .bss : { *(.sbss* .bss* COMMON) . = ALIGN(8); } > ram
    /DISCARD/ : { *(.eh_frame*) }
}

stack_top = ORIGIN(ram) + LENGTH(ram);
/* malloc may take three quarters of what the program leaves. */
__heap_start = ADDR(.bss) + SIZEOF(.bss);
__heap_end = stack_top - (stack_top - __heap_start) / 4;

result = 0x10000000;
PROVIDE(console = 0x10000004);
PROVIDE(screen = 0x20000000);
