package io.stackweave.internal.arch.x86_64;

import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.Code;
import io.stackweave.internal.arch.CodePatterns;
import io.stackweave.internal.arch.Emulator;
import io.stackweave.internal.arch.FrameLayout;
import io.stackweave.internal.arch.KernelLayout;
import io.stackweave.internal.arch.RegisterLayout;
import io.stackweave.internal.arch.SystemCalls;
import java.util.List;

/** x86-64. A call pushes its return address. */
public final class X86Architecture implements Architecture {
  static final int SP = 4, FP = 5;
  private static final int RBX = 3, R13 = 13, PC = 16;
  private static final RegisterLayout REGISTERS =
      new RegisterLayout(
          SP, FP, PC, RegisterLayout.NONE, RBX, R13, 1L << FP | 1L << RBX | 1L << R13, -1);
  private static final List<String> FIRST_NAMES =
      List.of("rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi");
  private static final FrameLayout FRAMES = new FrameLayout(-64, -72, -48, R13, false);

  /** Before JDK 9, an interpreted frame did not hold its class. */
  private static final FrameLayout FRAMES_WITHOUT_MIRROR =
      new FrameLayout(-56, -64, -48, R13, false);

  private static final KernelLayout KERNEL =
      new KernelLayout(
          27 * Long.BYTES,
          List.of(10, 11, 12, 5, 19, 4, 13, 14, 9, 8, 7, 6, 3, 2, 1, 0, 16),
          List.of(15, 14, 13, 12, 7, 9, 8),
          304,
          List.of(18, 19, 17, 16, 20, 15, 14, 13, 5, 6, 7, 8, 9, 10, 11, 12, 21));

  private static final SystemCalls CALLS =
      new SystemCalls(
          """
          read=0 write=1 open=2 close=3 stat=4 fstat=5 lstat=6 poll=7 mmap=9 mprotect=10 munmap=11
          brk=12 ioctl=16 pread64=17 pwrite64=18 readv=19 writev=20 access=21 select=23 mremap=25
          msync=26 madvise=28 pause=34 nanosleep=35 sendfile=40 connect=42 accept=43 sendto=44
          recvfrom=45 sendmsg=46 recvmsg=47 clone=56 fork=57 vfork=58 wait4=61 semop=65 msgsnd=69
          msgrcv=70 fcntl=72 flock=73 fsync=74 fdatasync=75 ftruncate=77 rename=82 mkdir=83 rmdir=84
          unlink=87 readlink=89 rt_sigtimedwait=128 rt_sigsuspend=130 statfs=137 mlock=149 sync=162
          setresuid=117 setresgid=119
          futex=202 io_getevents=208 getdents64=217 restart_syscall=219 semtimedop=220
          clock_nanosleep=230 epoll_wait=232 mq_timedsend=242 mq_timedreceive=243 waitid=247
          openat=257 mkdirat=258 newfstatat=262 unlinkat=263 renameat=264 readlinkat=267
          faccessat=269 pselect6=270 ppoll=271 splice=275 sync_file_range=277 epoll_pwait=281
          fallocate=285 accept4=288 preadv=295 pwritev=296 recvmmsg=299 syncfs=306 sendmmsg=307
          getrandom=318 membarrier=324 copy_file_range=326 preadv2=327 pwritev2=328 statx=332
          io_uring_enter=426 clone3=435 openat2=437 epoll_pwait2=441 futex_waitv=449
          """,
          2,
          // mov 8(%rsp),%r9; syscall
          "4c8b4c24080f05");

  @Override
  public String name() {
    return "x86-64";
  }

  @Override
  public int elfMachine() {
    return 62;
  }

  @Override
  public RegisterLayout registers() {
    return REGISTERS;
  }

  @Override
  public String registerName(int register) {
    if (register < FIRST_NAMES.size()) {
      return FIRST_NAMES.get(register);
    }
    return register == PC ? "rip" : "r" + register;
  }

  @Override
  public KernelLayout kernel() {
    return KERNEL;
  }

  @Override
  public int redZone() {
    return 128;
  }

  @Override
  public SystemCalls systemCalls() {
    return CALLS;
  }

  @Override
  public FrameLayout frames(int release) {
    return release > 8 ? FRAMES : FRAMES_WITHOUT_MIRROR;
  }

  @Override
  public CodePatterns patterns(Code code) {
    return new X86Patterns(code);
  }

  @Override
  public Emulator emulator(Code code) {
    return new Emulator(REGISTERS, new X86Instructions(code));
  }
}
