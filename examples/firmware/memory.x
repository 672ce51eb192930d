MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 256K
  /* Lowest, so that an overflow faults and does not run into the heap. */
  STACK : ORIGIN = 0x20000000, LENGTH = 24K
  RAM   : ORIGIN = 0x20006000, LENGTH = 56K
}

_stack_start = ORIGIN(STACK) + LENGTH(STACK);
_stack_end = ORIGIN(STACK);
