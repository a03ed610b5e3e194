/* Tests refer to these lines by the words in their comments. */
#ifndef ENTRY
#define ENTRY ledger_total
#endif

volatile long ledger_sink;

static inline __attribute__((always_inline)) void post(long amount) {
  __asm__ volatile(".globl marker\n.hidden marker\nmarker: nop"); /* innermost */
  ledger_sink += amount;
}

static inline __attribute__((always_inline)) void settle(long amount) {
  post(amount * 3); /* middle */
  ledger_sink ^= amount;
}

static __attribute__((noinline, used)) long audit(long amount) { return amount * ledger_sink + 7; }

long ENTRY(long amount) {
  settle(amount); /* outermost */
  return audit(amount) + 1;
}

long ledger_last(long amount) { return audit(amount) - 1; }

extern long __ledger_internal(long) __attribute__((alias("ledger_last")));
