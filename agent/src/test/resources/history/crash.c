#include <jni.h>

JNIEXPORT void JNICALL Java_io_stackweave_agent_hosts_Doomed_crash(JNIEnv *env, jclass type, jlong address) {
  (void)env;
  (void)type;
  *(volatile int *)address = 1;
}
