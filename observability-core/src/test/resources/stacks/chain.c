// Native frames of every kind that a walker must pass. Natives.java declares the methods.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <jvmti.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#define FRAME __attribute__((noinline, noclone, visibility("default")))
#define NATIVE(type, name) JNIEXPORT type JNICALL Java_io_stackweave_stacks_Natives_##name

static volatile int released;
static volatile uint64_t sink;

FRAME void chain_spin(void) {
  while (!released) sink++;
}

FRAME void chain_sleep(void) {
  while (!released) usleep(100000);
}

FRAME void chain_inner(jboolean busy) { busy ? chain_spin() : chain_sleep(); }

FRAME void chain_outer(JNIEnv *env, jobject body) {
  jclass type = (*env)->GetObjectClass(env, body);
  (*env)->CallVoidMethod(env, body, (*env)->GetMethodID(env, type, "run", "()V"));
}

FRAME void chain_call_pointer(void (*function)(void)) { function(); }

FRAME void chain_big_array(void) {
  char array[300 * 1024];
  memset(array, 1, sizeof array);
  __asm__ volatile("" : : "r"(array) : "memory");
  chain_sleep();
}

FRAME void chain_in_handler(int number) {
  (void)number;
  chain_sleep();
}

FRAME void chain_raise(void) {
  signal(SIGUSR1, chain_in_handler);
  raise(SIGUSR1);
}

// Neither has unwind tables, and both fill the frame pointer with junk. The second also hides its way out.
void chain_untabled(void (*callee)(void));
void chain_hopeless(void (*callee)(void));
#ifdef __aarch64__
__asm__(
    ".text\n"
    ".globl chain_untabled; .type chain_untabled, @function\n"
    "chain_untabled: stp x29, x30, [sp, #-16]!; sub sp, sp, #32; mov x29, #0x1234; blr x0\n"
    "  add sp, sp, #32; ldp x29, x30, [sp], #16; ret\n"
    ".size chain_untabled, . - chain_untabled\n"
    ".globl chain_hopeless; .type chain_hopeless, @function\n"
    "chain_hopeless: stp x29, x30, [sp, #-16]!; sub sp, sp, #32; mov x29, #0x1234; blr x0\n"
    "  mov x0, #16; lsl x0, x0, #1; add sp, sp, x0; ldp x29, x30, [sp], #16; ret\n"
    ".size chain_hopeless, . - chain_hopeless\n");
#else
__asm__(
    ".text\n"
    ".globl chain_untabled; .type chain_untabled, @function\n"
    "chain_untabled: push %rbp; sub $32, %rsp; mov $0x1234, %rbp; call *%rdi\n"
    "  add $32, %rsp; pop %rbp; ret\n"
    ".size chain_untabled, . - chain_untabled\n"
    ".globl chain_hopeless; .type chain_hopeless, @function\n"
    "chain_hopeless: push %rbp; sub $32, %rsp; mov $0x1234, %rbp; call *%rdi\n"
    "  mov $32, %eax; add %rax, %rsp; pop %rbp; ret\n"
    ".size chain_hopeless, . - chain_hopeless\n");
#endif

NATIVE(void, callBack)(JNIEnv *env, jclass type, jobject body) {
  (void)type;
  chain_outer(env, body);
}

NATIVE(void, stay)(JNIEnv *env, jclass type, jboolean busy) {
  (void)env, (void)type;
  chain_inner(busy);
}

NATIVE(void, callPointer)(JNIEnv *env, jclass type, jlong function) {
  (void)env, (void)type;
  chain_call_pointer((void (*)(void))function);
}

NATIVE(void, stayOddly)(JNIEnv *env, jclass type, jint way) {
  (void)env, (void)type;
  if (way == 0) chain_big_array();
  if (way == 1) chain_raise();
  if (way == 2) chain_untabled(chain_sleep);
  if (way == 3) chain_hopeless(chain_sleep);
}

NATIVE(void, release)(JNIEnv *env, jclass type, jboolean value) {
  (void)env, (void)type;
  released = value;
}

NATIVE(jlong, runPlugin)(JNIEnv *env, jclass type, jstring path, jlong rounds) {
  (void)type;
  const char *name = (*env)->GetStringUTFChars(env, path, NULL);
  void *plugin = dlopen(name, RTLD_NOW);
  (*env)->ReleaseStringUTFChars(env, path, name);
  void (*run)(long) = (void (*)(long))dlsym(plugin, "plugin_run");
  run(rounds);
  dlclose(plugin);
  return (jlong)run;
}

NATIVE(jint, redefine)(JNIEnv *env, jclass type, jclass target, jbyteArray code) {
  (void)type;
  JavaVM *vm;
  jvmtiEnv *jvmti;
  (*env)->GetJavaVM(env, &vm);
  (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2);
  jvmtiCapabilities wanted = {.can_redefine_classes = 1};
  (*jvmti)->AddCapabilities(jvmti, &wanted);
  jvmtiClassDefinition definition = {target, (*env)->GetArrayLength(env, code),
                                     (void *)(*env)->GetByteArrayElements(env, code, NULL)};
  return (*jvmti)->RedefineClasses(jvmti, 1, &definition);
}
