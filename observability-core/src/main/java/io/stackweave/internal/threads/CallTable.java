package io.stackweave.internal.threads;

import java.util.HashMap;
import java.util.Map;

/** What the system calls that can block wait for. */
final class CallTable {
  /** What a call's arguments tell of the thing that it waits for. */
  enum Target {
    /** Nothing, and the call's sleep is always one that a signal can end. */
    SLEEP,
    NONE,
    DESCRIPTOR,
    /** An array of {@code struct pollfd} and its length. */
    POLL_SET,
    PATH,
    /** A directory's descriptor, then a path. */
    PATH_AT
  }

  private static final Map<String, Target> TARGETS = new HashMap<>();

  static {
    define(
        Target.SLEEP,
        """
        select pause nanosleep wait4 semop msgsnd msgrcv rt_sigtimedwait
        rt_sigsuspend futex restart_syscall semtimedop clock_nanosleep
        epoll_wait waitid pselect6 epoll_pwait epoll_pwait2 futex_waitv\
        """);
    define(
        Target.DESCRIPTOR,
        """
        read write close fstat ioctl pread64 pwrite64 readv writev
        sendfile connect accept sendto recvfrom sendmsg recvmsg fcntl
        flock fsync fdatasync ftruncate getdents64 mq_timedsend
        mq_timedreceive splice sync_file_range fallocate accept4 preadv
        pwritev recvmmsg syncfs sendmmsg copy_file_range preadv2
        pwritev2\
        """);
    define(Target.POLL_SET, "poll ppoll");
    define(
        Target.PATH,
        """
        open stat lstat access rename mkdir rmdir unlink readlink
        statfs\
        """);
    define(
        Target.PATH_AT,
        "openat newfstatat unlinkat renameat mkdirat readlinkat faccessat statx openat2");
  }

  private CallTable() {}

  static Target target(SystemCall call) {
    return TARGETS.getOrDefault(call.name(), Target.NONE);
  }

  /** Whether the kernel state follows from the call alone, which spares a file read. */
  static boolean onlySleeps(SystemCall call) {
    Target target = target(call);
    return target == Target.SLEEP || target == Target.POLL_SET;
  }

  private static void define(Target target, String calls) {
    for (String call : calls.split("\\s", -1)) {
      TARGETS.put(call, target);
    }
  }
}
