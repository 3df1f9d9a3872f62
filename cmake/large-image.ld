/*
 * Puts device code after everything else. It is reached through 64-bit addresses, so there it is no
 * longer in the way of the 32-bit references between code and data. For GNU ld and lld.
 */
SECTIONS
{
  .nv_fatbin : { *(.nv_fatbin) }
  __nv_relfatbin : { *(__nv_relfatbin) }
}
INSERT AFTER .bss;
