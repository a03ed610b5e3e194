// The threads' allocation buffers, which HotSpot calls TLABs.
//
// The JVM's sampler works by moving a buffer's end forward to the next sample. It does that only when
// it hands out a buffer, so a thread is not sampled until the one that it has is used up, which may take
// minutes. Moving the end to the top makes the thread ask the JVM at its next allocation.
#include <sched.h>
#include <string.h>

#include "../jvm/mounted.h"
#include "events.h"

enum { DRAWS = 1 << 16, MAX_OFFSET = 1 << 12, MAX_TLAB_BYTES = 1 << 30, ATTEMPTS = 3, YIELDS = 64 };
static const int64_t LONGEST_ARMING = SECOND;
static const jvmtiCapabilities SUSPENDING = {.can_suspend = 1};

static struct sampling_layout fields;  // set once
static _Atomic bool has_fields;

// By tid, and kept between captures, as the JVM keeps each thread's distance to its next sample.
static struct draw {
  _Atomic pid_t tid;
  _Atomic int32_t interval;  // with which that distance was drawn
  _Atomic int64_t mark;      // the thread's bytes when sampling began, or -1
} draws[DRAWS];

static struct draw *draw_of(pid_t tid) {
  struct draw *draw = &draws[(uint32_t)tid % DRAWS];
  if (atomic_exchange(&draw->tid, tid) != tid) {
    draw->interval = USUAL_HEAP_INTERVAL;
    draw->mark = -1;
  }
  return draw;
}

int64_t tlabs_redraw(int64_t interval) {
  return atomic_exchange(&draw_of(sw_current_tid())->interval, (int32_t)interval);
}

// The JVM adds a buffer's bytes to the thread's count when it takes the buffer back.
static int64_t allocated_bytes(uintptr_t thread, bool own) {
  for (int attempt = 0; has_fields && thread != 0 && attempt < ATTEMPTS; attempt++) {
    uint64_t before = peek(thread + fields.allocated_bytes, 8, own);
    uint64_t start = peek(thread + fields.tlab_start, 8, own), top = peek(thread + fields.tlab_top, 8, own);
    if (top - start < MAX_TLAB_BYTES && before == peek(thread + fields.allocated_bytes, 8, own)) {
      return (int64_t)(before + top - start);
    }
  }
  return -1;
}

int64_t tlabs_own_bytes(void) {
  return allocated_bytes((uintptr_t)pthread_getspecific((pthread_key_t)java.thread_key), true);
}

bool tlabs_is_first(int64_t size) {
  int64_t mark = atomic_exchange(&draw_of(sw_current_tid())->mark, -1);
  return mark >= 0 && tlabs_own_bytes() - size == mark;
}

void sw_heap_allocated(int64_t *threads, int count) {
  pthread_mutex_lock(&sweep_lock);
  for (int i = 0; i < count; i++) {
    uint64_t index = (uint64_t)threads[i] >> 32;
    uint32_t serial = (uint32_t)threads[i];
    struct slot *slot = index < (uint64_t)slot_count ? &slots[index] : NULL;
    uintptr_t thread = slot != NULL ? java_thread_of(slot, false) : 0;
    int64_t bytes = allocated_bytes(thread, false);
    threads[i] = thread != 0 && slot->serial == serial && slot->vm_thread == thread ? bytes : -1;
  }
  pthread_mutex_unlock(&sweep_lock);
}

struct visit {
  jvmtiEnv *jvmti;
  JNIEnv *env;
  jthread object;
  jfieldID address_field, id_field;
};

// 0 once it has ended.
static uintptr_t address_of(const struct visit *visit) {
  return (uintptr_t)(*visit->env)->GetLongField(visit->env, visit->object, visit->address_field);
}

static void for_each_thread(jvmtiEnv *jvmti, JNIEnv *env, void (*action)(const struct visit *)) {
  if (!has_fields || (*env)->PushLocalFrame(env, 16) != 0) return;
  jclass type = (*env)->FindClass(env, "java/lang/Thread");
  struct visit visit = {jvmti, env, NULL, (*env)->GetFieldID(env, type, "eetop", "J"), NULL};
  if (visit.address_field != NULL) visit.id_field = (*env)->GetFieldID(env, type, "tid", "J");
  jint count;
  jthread *threads;
  if (visit.id_field == NULL) {
    (*env)->ExceptionClear(env);
  } else if ((*jvmti)->GetAllThreads(jvmti, &count, &threads) == JVMTI_ERROR_NONE) {
    int64_t deadline = monotonic_time() + LONGEST_ARMING;
    for (int i = 0; i < count && monotonic_time() < deadline; i++) {
      visit.object = threads[i];
      action(&visit);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)threads);
  }
  (*env)->PopLocalFrame(env, NULL);
}

static void mark(const struct visit *visit) {
  uintptr_t thread = address_of(visit);
  pid_t tid = (pid_t)read_word(read_word(thread + vm.os_thread, 8) + vm.os_thread_id, 4);
  int64_t bytes = allocated_bytes(thread, false);
  if (thread != 0 && thread == address_of(visit)) draw_of(tid)->mark = bytes;
}

static bool is_offset(int64_t offset) { return offset > 0 && offset < MAX_OFFSET && offset % 8 == 0; }

void tlabs_mark(jvmtiEnv *jvmti, JNIEnv *env, const struct sampling_layout *layout) {
  if (!has_fields && is_offset(layout->allocated_bytes) && is_offset(layout->tlab_start) &&
      is_offset(layout->tlab_top) && is_offset(layout->tlab_end)) {
    fields = *layout;
    has_fields = true;
  }
  for_each_thread(jvmti, env, mark);
}

// Suspending a carrier does not stop the virtual thread on it.
static bool is_carrier(const struct visit *visit) {
  jclass type = (*visit->env)->GetObjectClass(visit->env, visit->object);
  char *name = NULL;
  (*visit->jvmti)->GetClassSignature(visit->jvmti, type, &name, NULL);
  bool carrier = name == NULL || strcmp(name, "Ljdk/internal/misc/CarrierThread;") == 0;
  (*visit->jvmti)->Deallocate(visit->jvmti, (unsigned char *)name);
  (*visit->env)->DeleteLocalRef(visit->env, type);
  return carrier;
}

static bool stands_still(const struct visit *visit, uintptr_t thread) {
  int64_t id = (*visit->env)->GetLongField(visit->env, visit->object, visit->id_field);
  for (int i = 0; i < YIELDS && current_java_id(id, thread, false) == id; i++, sched_yield()) {
    int64_t state = (int64_t)read_word(thread + vm.state, 4);
    if (state != vm.state_in_java && state != vm.state_in_vm) return true;
  }
  return false;
}

// The JVM trusts that the top never passes the end, so the thread must not allocate meanwhile. A
// collector may still take the buffer away, and then the end is no longer the one that was read.
static void move_end(uintptr_t thread) {
  _Atomic uintptr_t *end_field = (_Atomic uintptr_t *)(thread + fields.tlab_end);
  uintptr_t end = *end_field, top = *(_Atomic uintptr_t *)(thread + fields.tlab_top);
  if (top != 0 && top < end && end - top < MAX_TLAB_BYTES)
    atomic_compare_exchange_strong(end_field, &end, top);
}

static void arm(const struct visit *visit) {
  uintptr_t thread = address_of(visit);
  bool is_self = thread == (uintptr_t)pthread_getspecific((pthread_key_t)java.thread_key);
  if (thread == 0 || is_self || read_word(thread + fields.tlab_end, 8) == 0 || is_carrier(visit)) return;
  if ((*visit->jvmti)->SuspendThread(visit->jvmti, visit->object) != JVMTI_ERROR_NONE) return;
  if (stands_still(visit, thread)) {
    mark(visit);
    move_end(thread);
  }
  (*visit->jvmti)->ResumeThread(visit->jvmti, visit->object);
}

// A debugger keeps the right to suspend threads for itself. What is missed then shows as a gap.
void tlabs_arm(jvmtiEnv *jvmti, JNIEnv *env) {
  if ((*jvmti)->AddCapabilities(jvmti, &SUSPENDING) != JVMTI_ERROR_NONE) return;
  for_each_thread(jvmti, env, arm);
  (*jvmti)->RelinquishCapabilities(jvmti, &SUSPENDING);
}
