// All that the sampling side of the probe knows about the processor.
#pragma once
#include <elf.h>
#include <stdint.h>
#include <ucontext.h>

#define OLDEST_GLIBC "GLIBC_2.2.5"
#define OLDEST_GLIBC_OF_DLADDR1 "GLIBC_2.3.3"

// Registers are numbered as instructions encode them, with the pc last.
enum { REGISTER_SP = 4, REGISTER_FP = 5, REGISTER_PC = 16, REGISTER_COUNT = 17 };

// As perf_event_open numbers them.
enum { PERF_REGISTER_SP = 7, PERF_REGISTER_PC = 8 };

// A leaf function may keep data this far below sp.
enum { RED_ZONE = 128 };

enum { ELF_MACHINE = EM_X86_64 };

// The relocations that put a function's address into a module.
enum {
  RELOCATION_JUMP_SLOT = R_X86_64_JUMP_SLOT,
  RELOCATION_GLOB_DAT = R_X86_64_GLOB_DAT,
  RELOCATION_ABSOLUTE = R_X86_64_64,
};

static inline void copy_registers(uint64_t *registers, const ucontext_t *context) {
  static const uint8_t order[REGISTER_COUNT] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                                REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  for (int i = 0; i < REGISTER_COUNT; i++) {
    registers[i] = (uint64_t)context->uc_mcontext.gregs[order[i]];
  }
}
