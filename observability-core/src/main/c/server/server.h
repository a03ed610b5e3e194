// Lets a command in another process make the probe's calls. SocketLink.java is the other end.
#pragma once
#include "../probe.h"

enum { CALL_NAME_BYTES = 32, CALL_ARGUMENTS = 4, MAX_BUFFER_BYTES = 4 << 20 };

// A call has numbers, and at most one buffer, which both sides may write. The buffer follows each
// message, without the zeros at its end.
struct request {
  char name[CALL_NAME_BYTES];
  int64_t arguments[CALL_ARGUMENTS];
  uint32_t buffer_bytes, sent_bytes;
};

struct reply {
  int64_t result;
  uint64_t sent_bytes;
};

struct connection {
  int socket;
  pid_t peer;         // 0 if it is outside our namespace
  int first_channel;  // -1 while it is not active
  bool may_trace;
  void *buffer;
};

// The result of a call that is unknown, or whose arguments are out of bounds. It does nothing.
static const int64_t REFUSED = INT64_MIN;

int64_t call_serve(struct connection *from, const char *name, const int64_t *arguments, void *buffer,
                   size_t bytes);

// Leaves the process as it was before the connection.
void call_hang_up(struct connection *connection);
