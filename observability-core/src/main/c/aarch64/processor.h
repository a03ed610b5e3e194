// All that the sampling side of the probe knows about the processor.
#pragma once
#include <elf.h>
#include <stdint.h>
#include <ucontext.h>

#define OLDEST_GLIBC "GLIBC_2.17"
#define OLDEST_GLIBC_OF_DLADDR1 OLDEST_GLIBC

// Registers are numbered as instructions encode them, with the pc last.
enum { REGISTER_FP = 29, REGISTER_SP = 31, REGISTER_PC = 32, REGISTER_COUNT = 33 };

// As perf_event_open numbers them.
enum { PERF_REGISTER_SP = 31, PERF_REGISTER_PC = 32 };

// Code keeps nothing below sp, but the pc of a Java frame may be just below the sp in its anchor.
enum { RED_ZONE = 16 };

enum { ELF_MACHINE = EM_AARCH64 };

// The relocations that put a function's address into a module.
enum {
  RELOCATION_JUMP_SLOT = R_AARCH64_JUMP_SLOT,
  RELOCATION_GLOB_DAT = R_AARCH64_GLOB_DAT,
  RELOCATION_ABSOLUTE = R_AARCH64_ABS64,
};

static inline void copy_registers(uint64_t *registers, const ucontext_t *context) {
  for (int i = 0; i < REGISTER_SP; i++) registers[i] = context->uc_mcontext.regs[i];
  registers[REGISTER_SP] = context->uc_mcontext.sp;
  registers[REGISTER_PC] = context->uc_mcontext.pc;
}

static inline uintptr_t context_sp(const ucontext_t *context) { return context->uc_mcontext.sp; }
