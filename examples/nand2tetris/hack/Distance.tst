// Distance.hack leaves in RAM[2] how far apart RAM[0] and RAM[1] are.
load Computer.hdl,
compare-to Distance.cmp,
output-list time%S1.4.1 PC[]%D1.4.1 RAM16K[0]%D1.9.1 RAM16K[1]%D1.9.1 RAM16K[2]%D1.9.1;
ROM32K load Distance.hack,

set RAM16K[0] 3,
set RAM16K[1] 10,
repeat 9 { tick, tock; }
output;

set reset 1, tick, tock, set reset 0,
set RAM16K[0] 1000,
repeat 8 { tick, tock; }
output;
