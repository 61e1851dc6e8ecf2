# `make` builds every C file here as an .elf and as an Intel HEX image.

TOOLS = riscv64-unknown-elf-
CFLAGS = -march=rv32i -mabi=ilp32 -Os -ffreestanding -nostdlib -Wall -Wl,--no-warn-rwx-segments

PROGRAMS = $(basename $(wildcard *.c))

all: $(PROGRAMS:=.elf) $(PROGRAMS:=.hex)

%.elf: %.c start.S link.ld
	$(TOOLS)gcc $(CFLAGS) -T link.ld start.S $< -lgcc -o $@

%.hex: %.elf
	$(TOOLS)objcopy -O ihex $< $@
