/* The runtime as bare bytes, with its entry first. */
ENTRY(start_counting)
SECTIONS {
  .text : { *(.text.entry) *(.text*) *(.rodata*) }
  /DISCARD/ : { *(*) }
}
