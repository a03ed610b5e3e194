// Built twice, with names of one length for WORK, so that the two have the same layout.
static volatile long sink;

__attribute__((noinline)) void WORK(long rounds) {
  while (rounds-- != 0) sink++;
}

void plugin_run(long rounds) { WORK(rounds); }
