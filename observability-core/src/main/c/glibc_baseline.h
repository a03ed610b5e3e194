// Binds the functions that glibc 2.34 moved into libc to their old versions, so that the probe loads on glibc 2.17.
__asm__(".symver dladdr1,dladdr1@GLIBC_2.3.3");
__asm__(".symver dlsym,dlsym@GLIBC_2.2.5");
__asm__(".symver pthread_create,pthread_create@GLIBC_2.2.5");
__asm__(".symver pthread_getspecific,pthread_getspecific@GLIBC_2.2.5");
__asm__(".symver pthread_join,pthread_join@GLIBC_2.2.5");
__asm__(".symver pthread_sigmask,pthread_sigmask@GLIBC_2.2.5");
