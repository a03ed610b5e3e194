// Threads that sleep in a leaf, whose return address only the link register holds. For AArch64.
#define _GNU_SOURCE
#include <jni.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noinline, noclone, visibility("default")))

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

FRAME void leaf_locker(void) {
  pthread_mutex_lock(&mutex);
  pthread_mutex_lock(&mutex);
}

FRAME void leaf_through_libc(void) {
  for (;;) syscall(SYS_nanosleep, &(struct timespec){1000, 0}, NULL);
}

// The two callers have frames of one size. The second keeps its return address at the top, and so
// leaves the one that the first saved at the bottom lying there.
void leaf_decoy(const struct timespec *time);
void leaf_true_caller(const struct timespec *time);
__asm__(
    ".text\n"
    ".type leaf_sleep, @function\n"
    "leaf_sleep: .cfi_startproc; mov x1, #0; mov x8, #101; svc #0; ret; .cfi_endproc\n"
    ".size leaf_sleep, . - leaf_sleep\n"
    ".globl leaf_decoy; .type leaf_decoy, @function\n"
    "leaf_decoy: .cfi_startproc; stp x29, x30, [sp, #-32]!; .cfi_def_cfa_offset 32\n"
    "  .cfi_offset 29, -32; .cfi_offset 30, -24; bl leaf_sleep; ldp x29, x30, [sp], #32; ret\n"
    ".cfi_endproc; .size leaf_decoy, . - leaf_decoy\n"
    ".globl leaf_true_caller; .type leaf_true_caller, @function\n"
    "leaf_true_caller: .cfi_startproc; sub sp, sp, #32; stp x29, x30, [sp, #16]\n"
    "  .cfi_def_cfa_offset 32; .cfi_offset 29, -16; .cfi_offset 30, -8; bl leaf_sleep\n"
    "  ldp x29, x30, [sp, #16]; add sp, sp, #32; ret\n"
    ".cfi_endproc; .size leaf_true_caller, . - leaf_true_caller\n");

FRAME void leaf_after_decoy(void) {
  for (;;) {
    leaf_decoy(&(struct timespec){0, 1});
    leaf_true_caller(&(struct timespec){1000, 0});
  }
}

JNIEXPORT void JNICALL Java_io_stackweave_stacks_EmulatedChain_sleepInLeaf(JNIEnv *env, jclass type,
                                                                           jint way) {
  (void)env, (void)type;
  if (way == 0) leaf_locker();
  if (way == 1) leaf_through_libc();
  if (way == 2) leaf_after_decoy();
}
