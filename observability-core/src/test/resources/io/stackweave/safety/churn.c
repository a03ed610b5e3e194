// A library that takes and gives back native memory in each way. Blocks pass between its callers.
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { SHELF = 64, PAGES = 64 * 1024 };
static void *_Atomic shelf[SHELF];
static _Atomic unsigned turn;

void churn(void) {
  unsigned number = turn++;
  size_t size = 64 + number * 7919 % 100000 / 64 * 64;
  void *block = number % 3 == 0 ? malloc(size) : number % 3 == 1 ? calloc(1, size) : aligned_alloc(64, size);
  free(atomic_exchange(&shelf[number % SHELF], memset(realloc(block, size / 2), 1, 32)));
  char *mapping = mmap(NULL, 3 * PAGES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  munmap(mapping + PAGES, PAGES);
  munmap(mapping, PAGES);
  munmap(mapping + 2 * PAGES, PAGES);
}

__attribute__((destructor)) static void clear(void) {
  for (int i = 0; i < SHELF; i++) free(shelf[i]);
}
