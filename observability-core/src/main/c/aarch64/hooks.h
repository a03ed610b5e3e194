// What the hooks in events/ know about the processor.
#pragma once
#include "processor.h"

// Stores the registers that a call preserves, as they are here. Returns a bit for each.
static inline __attribute__((always_inline)) uint64_t own_registers(uint64_t *registers) {
  __asm__ volatile(
      "stp x19, x20, [%0, 8*19]\n stp x21, x22, [%0, 8*21]\n stp x23, x24, [%0, 8*23]\n"
      "stp x25, x26, [%0, 8*25]\n stp x27, x28, [%0, 8*27]\n stp x29, x30, [%0, 8*29]\n"
      "mov x16, sp\n adr x17, .\n str x16, [%0, %1]\n str x17, [%0, %2]"
      :
      : "r"(registers), "i"(8 * REGISTER_SP), "i"(8 * REGISTER_PC)
      : "x16", "x17", "memory");
  return 0xfffULL << 19 | 1ULL << REGISTER_SP | 1ULL << REGISTER_PC;
}

// Differs between threads, and costs no call.
static inline uintptr_t thread_address(void) {
  uintptr_t address;
  __asm__("mrs %0, tpidr_el0" : "=r"(address));
  return address;
}

// Defines a function that jumps to `hook` if its first argument is positive, and otherwise through
// the pointer `real`. Either sees the caller's own return address. Hint 34 is a landing pad.
#define JUMP_BY_SIGN(name, hook, real)                                        \
  __asm__(".pushsection .text\n.balign 4\n.type " #name ", %function\n" #name \
          ":\n"                                                               \
          ".cfi_startproc\n hint 34\n cmp x0, 0\n b.le 1f\n b " #hook         \
          "\n"                                                                \
          "1: adrp x16, " #real "\n ldr x16, [x16, :lo12:" #real              \
          "]\n br x16\n"                                                      \
          ".cfi_endproc\n.size " #name ", . - " #name "\n.popsection")
