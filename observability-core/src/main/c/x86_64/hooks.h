// What the hooks in events/ know about the processor.
#pragma once
#include "processor.h"

// Stores the registers that a call preserves, as they are here. Returns a bit for each.
static inline __attribute__((always_inline)) uint64_t own_registers(uint64_t *registers) {
  __asm__ volatile(
      "mov %%rbx, 8*3(%0)\n mov %%rsp, 8*4(%0)\n mov %%rbp, 8*5(%0)\n"
      "mov %%r12, 8*12(%0)\n mov %%r13, 8*13(%0)\n mov %%r14, 8*14(%0)\n mov %%r15, 8*15(%0)\n"
      "lea 0(%%rip), %%rax\n mov %%rax, 8*16(%0)"
      :
      : "r"(registers)
      : "rax", "memory");
  return 1 << 3 | 1 << REGISTER_SP | 1 << REGISTER_FP | 0xf << 12 | 1 << REGISTER_PC;
}

// Differs between threads, and costs no call.
static inline uintptr_t thread_address(void) {
  uintptr_t address;
  __asm__("mov %%fs:0, %0" : "=r"(address));
  return address;
}

// Defines a function that jumps to `hook` if its first argument is positive, and otherwise through
// the pointer `real`. Either sees the caller's own return address.
#define JUMP_BY_SIGN(name, hook, real)                             \
  __asm__(".pushsection .text\n.type " #name ", @function\n" #name \
          ":\n.cfi_startproc\n"                                    \
          "endbr64\n test %rdi, %rdi\n jg " #hook "\n jmp *" #real \
          "(%rip)\n"                                               \
          ".cfi_endproc\n.size " #name ", . - " #name "\n.popsection")
