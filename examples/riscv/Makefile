# `make` builds every C file here as an .elf and as an Intel HEX image.
# For a computer compiled with -D WORDS=N, use `make -B WORDS=N`.
# PRINTF=FLOAT or PRINTF=DOUBLE lets printf and scanf take %f, in several times the memory.

WORDS = 1024
PRINTF = INTEGER
TOOLS = riscv64-unknown-elf-
CFLAGS = -march=rv32i -mabi=ilp32 -Os -ffunction-sections -fdata-sections -Wall \
	--specs=picolibc.specs -DPICOLIBC_$(PRINTF)_PRINTF_SCANF
LDFLAGS = -nostartfiles -Wl,--defsym=words=$(WORDS),--gc-sections,--no-warn-rwx-segments -T link.ld

PROGRAMS = $(basename $(wildcard *.c))

all: $(PROGRAMS:=.elf) $(PROGRAMS:=.hex)

# Sharing the code that saves registers is slower, but leaves more room for BASIC's program.
basic.elf: CFLAGS += -msave-restore -fwrapv

%.elf: %.c start.S lib/console.c link.ld $(wildcard *.h)
	$(TOOLS)gcc $(CFLAGS) $(LDFLAGS) start.S $< lib/console.c -o $@

%.hex: %.elf
	$(TOOLS)objcopy -O ihex $< $@
