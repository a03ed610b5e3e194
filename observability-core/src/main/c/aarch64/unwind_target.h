// What unwind_step.c needs to unwind AArch64 code, on any processor.
#pragma once
#include <elf.h>
#include <libunwind-aarch64.h>

enum { TARGET_MACHINE = EM_AARCH64, TARGET_REGISTERS = 33 };

static inline unw_regnum_t unw_number(int number) { return UNW_AARCH64_X0 + number; }

// Where the tables fail, unw_step would guess that the link register holds the return address.
int UNW_OBJ(dwarf_step)(void *cursor);
static inline int step_by_table(unw_cursor_t *cursor) { return UNW_OBJ(dwarf_step)(cursor); }

// The remote half calls this of the local half, which is left out.
void UNW_OBJ(init_mem_validate)(void) {}
