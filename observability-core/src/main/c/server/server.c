// One socket and one thread for each command. The thread runs no Java code, and no other thread ever
// waits for it, so a command that dies or is stopped holds nothing but that thread, and not for long.
#include "server.h"

#include <errno.h>
#include <jni.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

void sw_join_jvm(JNIEnv *env);

enum { MAX_CONNECTIONS = 16, STACK_BYTES = 512 * 1024 };

// A command that samples calls several times a second. One that does not may be reading symbols.
enum { ACTIVE_PATIENCE_MILLIS = 10 * 1000, IDLE_PATIENCE_MILLIS = 300 * 1000 };

static _Atomic int connections;

static bool await(int socket, short event, int millis) {
  int64_t deadline = monotonic_time() + millis * MILLISECOND;
  for (int64_t left = millis; left > 0; left = (deadline - monotonic_time()) / MILLISECOND) {
    int ready = poll(&(struct pollfd){.fd = socket, .events = event}, 1, (int)left);
    if (ready >= 0 || errno != EINTR) return ready > 0;
  }
  return false;
}

static bool transfer(const struct connection *connection, short event, void *bytes, size_t length) {
  int patience = connection->first_channel < 0 ? IDLE_PATIENCE_MILLIS : ACTIVE_PATIENCE_MILLIS;
  for (char *at = bytes, *end = at + length; at < end;) {
    if (event == POLLIN && !await(connection->socket, event, patience)) return false;
    ssize_t count = event == POLLIN
                        ? recv(connection->socket, at, (size_t)(end - at), MSG_DONTWAIT)
                        : send(connection->socket, at, (size_t)(end - at), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count > 0) {
      at += count;
    } else if (count == 0 || errno != EAGAIN || !await(connection->socket, event, patience)) {
      return false;
    }
  }
  return true;
}

static bool serve_one(struct connection *connection) {
  struct request request;
  char *buffer = connection->buffer;
  if (!transfer(connection, POLLIN, &request, sizeof request) || request.buffer_bytes > MAX_BUFFER_BYTES ||
      request.sent_bytes > request.buffer_bytes ||
      !transfer(connection, POLLIN, buffer, request.sent_bytes)) {
    return false;
  }
  // The reply stands right before the buffer, so that one write sends both.
  struct reply *reply = (struct reply *)buffer - 1;
  *reply = (struct reply){.sent_bytes = request.buffer_bytes};
  memset(buffer + request.sent_bytes, 0, request.buffer_bytes - request.sent_bytes);
  request.name[CALL_NAME_BYTES - 1] = 0;
  reply->result = call_serve(connection, request.name, request.arguments, buffer, request.buffer_bytes);
  while (reply->sent_bytes > 0 && buffer[reply->sent_bytes - 1] == 0) reply->sent_bytes--;
  return transfer(connection, POLLOUT, reply, sizeof *reply + reply->sent_bytes);
}

// Takes one connection from the JVM's own user or root, and removes the socket's file either way.
static bool admit(int listener, struct connection *connection) {
  struct sockaddr_un address = {0};
  socklen_t length = sizeof address - 1;
  getsockname(listener, (struct sockaddr *)&address, &length);
  connection->socket =
      await(listener, POLLIN, ACTIVE_PATIENCE_MILLIS) ? accept4(listener, NULL, NULL, SOCK_CLOEXEC) : -1;
  unlink(address.sun_path);
  close(listener);
  struct ucred peer;
  length = sizeof peer;
  if (getsockopt(connection->socket, SOL_SOCKET, SO_PEERCRED, &peer, &length) != 0) return false;
  connection->peer = peer.pid;
  return peer.uid == geteuid() || peer.uid == 0;
}

static void *serve(void *listener) {
  prctl(PR_SET_NAME, SERVER_THREAD_NAME);
  struct connection connection = {.first_channel = -1};
  size_t bytes = sizeof(struct reply) + MAX_BUFFER_BYTES;
  char *memory = admit((int)(intptr_t)listener, &connection) ? map_zeroed(bytes) : NULL;
  if (memory != NULL) {
    connection.buffer = memory + sizeof(struct reply);
    while (serve_one(&connection)) continue;
    call_hang_up(&connection);
    munmap(memory, bytes);
  }
  if (connection.socket >= 0) close(connection.socket);
  connections--;
  return NULL;
}

static int start_thread(int listener) {
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  int error = pthread_create(&thread, &attributes, serve, (void *)(intptr_t)listener);
  pthread_attr_destroy(&attributes);
  return error;
}

static int listen_at(const char *path) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  if (path == NULL || *path != '/' || strlen(path) >= sizeof address.sun_path) return EINVAL;
  memcpy(address.sun_path, path, strlen(path));
  int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (listener < 0) return errno;
  // The file gets the mode of the socket.
  fchmod(listener, S_IRUSR | S_IWUSR);
  bool bound = bind(listener, (struct sockaddr *)&address, sizeof address) == 0;
  int error = bound && listen(listener, 1) == 0 ? start_thread(listener) : errno;
  if (error != 0 && bound) unlink(path);
  if (error != 0) close(listener);
  return error;
}

EXPORT int sw_serve(const char *socket_path) {
  int error = ++connections > MAX_CONNECTIONS ? EBUSY : listen_at(socket_path);
  if (error != 0) connections--;
  return error;
}

// The JVM's attach listener calls this. The option is the socket's path.
EXPORT jint JNICALL Agent_OnAttach(JavaVM *java_vm, char *option, void *reserved) {
  (void)reserved;
  JNIEnv *env;
  if (!sw_memory_init()) return EPERM;
  if ((*java_vm)->GetEnv(java_vm, (void **)&env, JNI_VERSION_1_6) == JNI_OK) sw_join_jvm(env);
  return sw_serve(option);
}
