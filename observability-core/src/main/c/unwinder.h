// One step of libunwind over memory that Java supplies. It never reads the process itself: when it
// lacks a page or a stack word it says which, and is run again. LibUnwind.java is the other side.
#pragma once
#include "probe.h"

enum { PAGES = 128, WORDS = 32 };
enum result { STEPPED, ROOT, NO_ENTRY, NEEDS_MEMORY, FAILED };

struct step {
  uint64_t table_header, table, entries;  // .eh_frame_hdr, and the sorted table in it
  uint64_t elf_machine;                   // of the process that is unwound
  uint64_t registers[MAX_REGISTERS];      // in and out
  uint64_t known_registers;               // in and out
  uint64_t saved_at[MAX_REGISTERS];       // out: 0 if unchanged, 1 if not in memory
  uint64_t function_start, function_end, missing;
  uint64_t word_count, words[WORDS][2];
  uint64_t page_addresses[PAGES];
  uint8_t pages[PAGES][PAGE_BYTES];
};

// unwind_step.c is compiled once for each processor, since any of them can be read on any other.
// Each copy puts one of these into the section "unwinders".
struct unwinder {
  uint64_t elf_machine;
  enum result (*step)(struct step *step);
  uint64_t (*pc)(struct step *step);
};
