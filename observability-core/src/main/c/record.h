// What the ring carries. SampleRecord.java reads it; a change here needs a new PROBE_VERSION.
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "processor.h"

enum { PROBE_VERSION = 4 };

// The most that any processor has, so that a record is laid out alike on all.
enum { MAX_REGISTERS = 33 };

enum record_type {
  RECORD_PADDING,
  RECORD_STACK,        // a struct sample, then the stack's bytes
  RECORD_REPEAT,       // more weight for the thread's last stack, since it has not run
  RECORD_SILENT,       // weight of a thread that runs but does not take the signal
  RECORD_NAME,         // a struct thread_name, for the thread's records that follow
  RECORD_STALL_BEGAN,  // of no thread; the weight is the time
  RECORD_STALL_ENDED,
};

enum stamp {
  STAMP_CODE,
  STAMP_CLASSES,
  STAMP_REDEFINITIONS,
  STAMP_COMPILATIONS,
  STAMP_LIBRARIES,
  STAMP_COUNT,
};

enum sample_flag {
  SAMPLE_BLOCKED = 1,  // copied from outside, while it slept in the kernel
  SAMPLE_CUT = 2,      // the stack was longer than the limit
  SAMPLE_MOUNTED = 4,  // a struct mounted_part follows the stack, at a multiple of 8 bytes
};

struct record {
  _Atomic uint64_t seal;  // written last
  uint32_t size;
  uint16_t type;
  uint16_t channel;
  int32_t tid;
  uint32_t serial;  // with the slot, names the thread even if its tid is reused
  int64_t slot;
  int64_t time;  // CLOCK_MONOTONIC
  int64_t weight;
  int64_t java_id;
  int64_t cpu_time;
};

struct system_call {
  int64_t number;  // -1 for none
  uint64_t arguments[6];
};

struct sample {
  struct record record;
  uint64_t stamps[STAMP_COUNT];
  uint64_t span[3];
  int64_t virtual_thread_id;
  uint64_t anchor[3];  // sp, pc, fp
  int32_t java_state;  // 0 if it is no Java thread
  int32_t os_state;
  uint64_t stack_start;
  uint64_t stack_length;
  uint32_t flags;
  uint32_t elf_machine;
  uint64_t known_registers;
  struct system_call call;
  uint64_t registers[MAX_REGISTERS];
};

enum { NO_NAME = 0xff };

// Of the virtual thread that was mounted. Its chunks follow, as FrozenStack.java describes them,
// and then its name.
struct mounted_part {
  uint32_t frozen_bytes;
  uint16_t name_bytes;
  uint8_t name_coder;  // 0 for Latin-1, 1 for UTF-16, or NO_NAME
  uint8_t cut;
};

// Ends the record of an allocation's sample. The name of the type or the call stands before it.
struct detail {
  uint64_t key;  // by which the allocation is followed until it is freed, or 0
  uint64_t name_length;
};

struct thread_name {
  struct record record;
  int32_t daemon;
  int32_t priority;
  int32_t coder;  // 0 for Latin-1, 1 for UTF-16
  int32_t length;
  char text[];
};

_Static_assert(sizeof(struct record) == 64, "SampleRecord.java has these offsets");
_Static_assert(offsetof(struct sample, registers) == 256, "SampleRecord.java has these offsets");
_Static_assert(sizeof(struct sample) == 520, "SampleRecord.java has these offsets");
