package io.stackweave.internal.threads;

import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;

/** The system calls that can block. All that this package knows of x86-64 is here. */
final class CallTable {
  static final int FUTEX = 202;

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

  private static final Map<Integer, String> NAMES = new HashMap<>();
  private static final Map<Integer, Target> TARGETS = new HashMap<>();

  static {
    define(
        Target.SLEEP,
        """
        select=23 pause=34 nanosleep=35 wait4=61 semop=65 msgsnd=69 msgrcv=70 rt_sigtimedwait=128
        rt_sigsuspend=130 futex=202 restart_syscall=219 semtimedop=220 clock_nanosleep=230
        epoll_wait=232 waitid=247 pselect6=270 epoll_pwait=281 epoll_pwait2=441 futex_waitv=449\
        """);
    define(
        Target.NONE,
        """
        mmap=9 mprotect=10 munmap=11 brk=12 mremap=25 msync=26 madvise=28 clone=56 fork=57 vfork=58
        mlock=149 sync=162 io_getevents=208 getrandom=318 membarrier=324 io_uring_enter=426
        clone3=435\
        """);
    define(
        Target.DESCRIPTOR,
        """
        read=0 write=1 close=3 fstat=5 ioctl=16 pread64=17 pwrite64=18 readv=19 writev=20
        sendfile=40 connect=42 accept=43 sendto=44 recvfrom=45 sendmsg=46 recvmsg=47 fcntl=72
        flock=73 fsync=74 fdatasync=75 ftruncate=77 getdents64=217 mq_timedsend=242
        mq_timedreceive=243 splice=275 sync_file_range=277 fallocate=285 accept4=288 preadv=295
        pwritev=296 recvmmsg=299 syncfs=306 sendmmsg=307 copy_file_range=326 preadv2=327
        pwritev2=328\
        """);
    define(Target.POLL_SET, "poll=7 ppoll=271");
    define(
        Target.PATH,
        """
        open=2 stat=4 lstat=6 access=21 rename=82 mkdir=83 rmdir=84 unlink=87 readlink=89
        statfs=137\
        """);
    define(
        Target.PATH_AT,
        "openat=257 newfstatat=262 unlinkat=263 renameat=264 statx=332 openat2=437");
  }

  private CallTable() {}

  static String name(int number) {
    return number < 0 ? "" : NAMES.getOrDefault(number, "system call " + number);
  }

  static Target target(int number) {
    return TARGETS.getOrDefault(number, Target.NONE);
  }

  /** Whether the kernel state follows from the call alone, which spares a file read. */
  static boolean onlySleeps(int number) {
    return target(number) == Target.SLEEP || target(number) == Target.POLL_SET;
  }

  /** The code before the pc in glibc's {@code syscall(2)}: {@code mov 8(%rsp),%r9; syscall}. */
  static byte[] genericWrapperEnd() {
    return HexFormat.of().parseHex("4c8b4c24080f05");
  }

  private static void define(Target target, String calls) {
    for (String call : calls.split("\\s", -1)) {
      int equals = call.indexOf('=');
      int number = Integer.parseInt(call.substring(equals + 1));
      NAMES.put(number, call.substring(0, equals));
      TARGETS.put(number, target);
    }
  }
}
