// A library that is loaded after the probe, and relies on exceptions and on its own fault handler.
#include <jni.h>
#include <signal.h>
#include <sys/mman.h>

#include <stdexcept>

namespace {
constexpr size_t PAGE = 4096;
struct sigaction of_the_jvm;
volatile char *guarded;

void on_fault(int number, siginfo_t *info, void *context) {
  if (info->si_addr == guarded) {
    mprotect(const_cast<char *>(guarded), PAGE, PROT_READ | PROT_WRITE);
  } else {
    of_the_jvm.sa_sigaction(number, info, context);
  }
}

[[gnu::noinline]] int throw_from(int depth) {
  if (depth == 0) throw std::runtime_error("expected");
  return depth < 0 ? 0 : throw_from(depth - 1) + 1;
}
}  // namespace

extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM *, void *) {
  guarded = static_cast<char *>(mmap(nullptr, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  struct sigaction action = {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGSEGV, &action, &of_the_jvm);
  return JNI_VERSION_1_8;
}

extern "C" JNIEXPORT jboolean Java_io_stackweave_safety_Natives_throwAndFault(JNIEnv *, jclass) {
  mprotect(const_cast<char *>(guarded), PAGE, PROT_NONE);
  *guarded = 1;
  try {
    throw_from(8);
  } catch (const std::runtime_error &) {
    return *guarded == 1;
  }
  return false;
}
