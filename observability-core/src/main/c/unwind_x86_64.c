// One step of libunwind over memory that Java supplies. It never reads the process itself: when it
// lacks a page or a stack word it says which, and is run again. LibUnwind.java is the other side.
#define UNW_REMOTE_ONLY
#include <libunwind-x86_64.h>
#include <string.h>

#include "probe.h"

int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *,
                                       unw_proc_info_t *, int, void *);

// The remote half only compares other address spaces with this one.
unw_addr_space_t unw_local_addr_space;

enum { PAGES = 128, WORDS = 32 };
enum result { STEPPED, ROOT, NO_ENTRY, NEEDS_MEMORY, FAILED };

// Made-up registers point above every real address, where memory holds only this value.
static const uint64_t MADE_UP_FROM = 1ULL << 57, MADE_UP_WORD = 0x7fULL << 56;

struct step {
  uint64_t table_header, table, entries;  // .eh_frame_hdr, and the sorted table in it
  uint64_t registers[REGISTER_COUNT];     // in and out
  uint64_t known_registers;               // in and out
  uint64_t saved_at[REGISTER_COUNT];      // out: 0 if unchanged, 1 if not in memory
  uint64_t function_start, function_end, missing;
  uint64_t word_count, words[WORDS][2];
  uint64_t page_addresses[PAGES];
  uint8_t pages[PAGES][PAGE_BYTES];
};

struct run {
  struct step *step;
  int last_page;
  bool no_entry;
};

static const uint8_t unw_number[REGISTER_COUNT] = {
    UNW_X86_64_RAX, UNW_X86_64_RCX, UNW_X86_64_RDX, UNW_X86_64_RBX, UNW_X86_64_RSP, UNW_X86_64_RBP,
    UNW_X86_64_RSI, UNW_X86_64_RDI, UNW_X86_64_R8,  UNW_X86_64_R9,  UNW_X86_64_R10, UNW_X86_64_R11,
    UNW_X86_64_R12, UNW_X86_64_R13, UNW_X86_64_R14, UNW_X86_64_R15, UNW_X86_64_RIP};

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                         void *argument) {
  (void)space;
  struct run *run = argument;
  struct step *step = run->step;
  uint64_t offset = address % PAGE_BYTES;
  if (write || address < PAGE_BYTES || offset > PAGE_BYTES - sizeof *value) return -UNW_EINVAL;
  if (address >= MADE_UP_FROM) {
    *value = MADE_UP_WORD;
    return 0;
  }
  for (uint64_t i = 0; i < step->word_count; i++) {
    if (step->words[i][0] == address) {
      *value = step->words[i][1];
      return 0;
    }
  }
  for (int i = 0; i < PAGES; i++) {
    int page = (run->last_page + i) % PAGES;
    if (step->page_addresses[page] == address - offset) {
      run->last_page = page;
      memcpy(value, &step->pages[page][offset], sizeof *value);
      return 0;
    }
  }
  if (step->missing == 0) step->missing = address;
  return -UNW_EINVAL;
}

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value,
                           int write, void *argument) {
  (void)space;
  const struct step *step = ((struct run *)argument)->step;
  for (int i = 0; i < REGISTER_COUNT && !write; i++) {
    if (unw_number[i] == number && (step->known_registers & 1u << i) != 0) {
      *value = step->registers[i];
      return 0;
    }
  }
  return -UNW_EBADREG;
}

static int find_function(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *info,
                         int need_rules, void *argument) {
  struct run *run = argument;
  struct step *step = run->step;
  // The table's length is in words, and an entry takes one.
  unw_dyn_info_t table = {.start_ip = pc,
                          .end_ip = pc + 1,
                          .format = UNW_INFO_FORMAT_REMOTE_TABLE,
                          .u.rti = {0, step->table_header, step->entries, step->table}};
  int result = UNW_OBJ(dwarf_search_unwind_table)(space, pc, &table, info, need_rules, run);
  if (result == 0) {
    step->function_start = info->start_ip;
    step->function_end = info->end_ip;
  }
  run->no_entry = result == -UNW_ENOINFO;
  // Told that there is no entry, libunwind would guess by the frame pointer.
  return run->no_entry ? -UNW_EINVAL : result;
}

static void put_function(unw_addr_space_t space, unw_proc_info_t *info, void *argument) {
  (void)space, (void)info, (void)argument;
}

static int no_dynamic_functions(unw_addr_space_t space, unw_word_t *list, void *argument) {
  (void)space, (void)list, (void)argument;
  return -UNW_ENOINFO;
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool open_cursor(unw_cursor_t *cursor, struct run *run) {
  static unw_addr_space_t space;
  if (space == NULL) {
    unw_accessors_t accessors = {.find_proc_info = find_function,
                                 .put_unwind_info = put_function,
                                 .get_dyn_info_list_addr = no_dynamic_functions,
                                 .access_mem = access_memory,
                                 .access_reg = access_register};
    // A new address space caches nothing. Java does, and knows when a library has changed.
    space = unw_create_addr_space(&accessors, 0);
  }
  return space != NULL && unw_init_remote(cursor, space, run) == 0;
}

static void read_caller(unw_cursor_t *cursor, struct step *step) {
  uint64_t registers[REGISTER_COUNT] = {0}, known = 0;
  for (int i = 0; i < REGISTER_COUNT; i++) {
    unw_save_loc_t place = {.type = UNW_SLT_NONE};
    unw_get_save_loc(cursor, unw_number[i], &place);
    bool unchanged = place.type == UNW_SLT_REG && place.u.regnum == unw_number[i];
    step->saved_at[i] = place.type == UNW_SLT_MEMORY ? place.u.addr : !unchanged;
    if (unw_get_reg(cursor, unw_number[i], &registers[i]) == 0) known |= 1u << i;
  }
  if (step->missing == 0) {
    memcpy(step->registers, registers, sizeof registers);
    step->known_registers = known;
  }
}

EXPORT int sw_unwind_step(struct step *step) {
  struct run run = {.step = step};
  unw_cursor_t cursor;
  step->missing = step->function_start = step->function_end = 0;
  pthread_mutex_lock(&lock);
  int stepped = open_cursor(&cursor, &run) ? unw_step(&cursor) : -1;
  if (stepped > 0) read_caller(&cursor, step);
  pthread_mutex_unlock(&lock);
  if (step->missing != 0) return NEEDS_MEMORY;
  if (stepped >= 0) return stepped > 0 ? STEPPED : ROOT;
  return run.no_entry ? NO_ENTRY : FAILED;
}

EXPORT uint64_t sw_unwind_pc(struct step *step) {
  struct run run = {.step = step};
  unw_cursor_t cursor;
  unw_word_t pc = 0;
  pthread_mutex_lock(&lock);
  if (open_cursor(&cursor, &run)) unw_get_reg(&cursor, UNW_REG_IP, &pc);
  pthread_mutex_unlock(&lock);
  return pc;
}
