// Binds the functions that glibc 2.34 moved into libc to their old versions, so that the probe loads on
// glibc 2.17.
#include "processor.h"

#define BIND(name, version) __asm__(".symver " #name "," #name "@" version)
#define OLDEST(name) BIND(name, OLDEST_GLIBC)

BIND(dladdr1, OLDEST_GLIBC_OF_DLADDR1);
OLDEST(dlsym);
OLDEST(pthread_attr_setstacksize);
OLDEST(pthread_create);
OLDEST(pthread_getspecific);
OLDEST(pthread_join);
OLDEST(pthread_key_create);
OLDEST(pthread_mutex_trylock);
OLDEST(pthread_setspecific);
OLDEST(pthread_sigmask);
