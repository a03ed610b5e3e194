// Drives the libunwind of one processor, whose folder is on the include path.
#define UNW_REMOTE_ONLY
#include <string.h>

#include "unwind_target.h"
#include "unwinder.h"

int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *, int,
                                       void *);

// The remote half only compares other address spaces with this one.
unw_addr_space_t unw_local_addr_space;

// Made-up registers point above every real address, where memory holds only this value.
static const uint64_t MADE_UP_FROM = 1ULL << 57, MADE_UP_WORD = 0x7fULL << 56;

struct run {
  struct step *step;
  int last_page;
  bool no_entry;
};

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

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int write,
                           void *argument) {
  (void)space;
  const struct step *step = ((struct run *)argument)->step;
  for (int i = 0; i < TARGET_REGISTERS && !write; i++) {
    if (unw_number(i) == number && (step->known_registers & 1ULL << i) != 0) {
      *value = step->registers[i];
      return 0;
    }
  }
  return -UNW_EBADREG;
}

static int find_function(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *info, int need_rules,
                         void *argument) {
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
  uint64_t registers[TARGET_REGISTERS] = {0}, known = 0;
  for (int i = 0; i < TARGET_REGISTERS; i++) {
    unw_save_loc_t place = {.type = UNW_SLT_NONE};
    unw_regnum_t number = i == TARGET_REGISTERS - 1 ? UNW_REG_IP : unw_number(i);
    unw_get_save_loc(cursor, number, &place);
    bool unchanged = place.type == UNW_SLT_REG && place.u.regnum == number;
    step->saved_at[i] = place.type == UNW_SLT_MEMORY ? place.u.addr : !unchanged;
    if (unw_get_reg(cursor, number, &registers[i]) == 0) known |= 1ULL << i;
  }
  if (step->missing == 0) {
    memcpy(step->registers, registers, sizeof registers);
    step->known_registers = known;
  }
}

static enum result take_step(struct step *step) {
  struct run run = {.step = step};
  unw_cursor_t cursor;
  int stepped = open_cursor(&cursor, &run) ? step_by_table(&cursor) : -1;
  if (stepped > 0) read_caller(&cursor, step);
  if (step->missing != 0) return NEEDS_MEMORY;
  if (stepped >= 0) return stepped > 0 ? STEPPED : ROOT;
  return run.no_entry ? NO_ENTRY : FAILED;
}

static uint64_t read_pc(struct step *step) {
  struct run run = {.step = step};
  unw_cursor_t cursor;
  unw_word_t pc = 0;
  if (open_cursor(&cursor, &run)) unw_get_reg(&cursor, UNW_REG_IP, &pc);
  return pc;
}

__attribute__((used, section("unwinders"), aligned(8))) static const struct unwinder unwinder = {
    TARGET_MACHINE, take_step, read_pc};
