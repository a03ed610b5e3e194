// The JDK has no public way to list its virtual threads, and JNI is not bound by module rules.
#include <jni.h>

#include "../probe.h"

static jobject trusted_lookup(JNIEnv *env) {
  jclass type = (*env)->FindClass(env, "java/lang/invoke/MethodHandles$Lookup");
  jfieldID field = type == NULL ? NULL
                                : (*env)->GetStaticFieldID(env, type, "IMPL_LOOKUP",
                                                           "Ljava/lang/invoke/MethodHandles$Lookup;");
  if (field != NULL) return (*env)->GetStaticObjectField(env, type, field);
  (*env)->ExceptionClear(env);
  return NULL;
}

// JNA's direct mapping passes no objects, so Java calls the function by its address.
EXPORT void *sw_lookup_function(void) { return trusted_lookup; }
