// The native half of Leaky.java.
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *stay(void *forever) {
  while (forever != NULL) pause();
  return NULL;
}

static __attribute__((noinline)) int forget(void) {
  int pair[2], file = open("/dev/null", O_RDONLY);
  int failed = (fopen("/dev/null", "r") == NULL) + (opendir("/") == NULL);
  failed += (dup(file) < 0) + (fcntl(file, F_DUPFD_CLOEXEC, 0) < 0) + (dup2(file, 900) < 0);
  failed += (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) < 0) + (dup(pair[0]) < 0);
  failed += (pipe2(pair, O_CLOEXEC) < 0) + (dup3(pair[0], 901, 0) < 0);
  failed += (epoll_create1(0) < 0) + (eventfd(0, 0) < 0);
  pthread_t thread;
  for (int i = 0; i < 2; i++) failed += pthread_create(&thread, NULL, stay, "forever");
  return failed;
}

static __attribute__((noinline)) int tidy(void) {
  pthread_t thread;
  int failed = pthread_create(&thread, NULL, stay, NULL) || pthread_join(thread, NULL);
  failed += fclose(fopen("/dev/null", "r")) + closedir(opendir("/"));
  return failed + (int)syscall(SYS_close, dup2(0, 902));
}

void Java_Leaky_bySystemCall(void) {
  for (int i = 0; i < 50; i++) syscall(SYS_dup, 0);
}

void Java_Leaky_natively(void) {
  if (forget() + tidy() != 0) _exit(3);
}
