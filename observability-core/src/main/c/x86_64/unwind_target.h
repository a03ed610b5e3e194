// What unwind_step.c needs to unwind x86-64 code, on any processor.
#pragma once
#include <elf.h>
#include <libunwind-x86_64.h>

enum { TARGET_MACHINE = EM_X86_64, TARGET_REGISTERS = 17 };

static inline unw_regnum_t unw_number(int number) {
  static const uint8_t numbers[TARGET_REGISTERS] = {
      UNW_X86_64_RAX, UNW_X86_64_RCX, UNW_X86_64_RDX, UNW_X86_64_RBX, UNW_X86_64_RSP, UNW_X86_64_RBP,
      UNW_X86_64_RSI, UNW_X86_64_RDI, UNW_X86_64_R8,  UNW_X86_64_R9,  UNW_X86_64_R10, UNW_X86_64_R11,
      UNW_X86_64_R12, UNW_X86_64_R13, UNW_X86_64_R14, UNW_X86_64_R15, UNW_X86_64_RIP};
  return numbers[number];
}

static inline int step_by_table(unw_cursor_t *cursor) { return unw_step(cursor); }
