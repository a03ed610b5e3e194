package io.stackweave.internal.arch.aarch64;

import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.Code;
import io.stackweave.internal.arch.CodePatterns;
import io.stackweave.internal.arch.Emulator;
import io.stackweave.internal.arch.FrameLayout;
import io.stackweave.internal.arch.KernelLayout;
import io.stackweave.internal.arch.RegisterLayout;
import io.stackweave.internal.arch.SystemCalls;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * AArch64. A call leaves its return address in the link register, and the callee may sign it, in
 * the bits above those of an address, before it saves it.
 */
public final class A64Architecture implements Architecture {
  static final int FP = 29, LINK = 30, SP = 31;
  private static final int METHOD = 12, BYTECODE = 22, PC = 32;

  /** How many bits of addresses a kernel gives a process that does not ask for more. */
  private static final int FEWEST_ADDRESS_BITS = 39, MOST_ADDRESS_BITS = 48;

  /** From this release on, the caller's sp is passed in a register that native code preserves. */
  private static final int SENDER_SP_MOVED = 20;

  /** After the siginfo, the head of the ucontext, and the address of a fault. */
  private static final int FIRST_SIGNAL_WORD = (128 + 176 + 8) / Long.BYTES;

  private static final KernelLayout KERNEL =
      new KernelLayout(
          34 * Long.BYTES,
          wordsFrom(0),
          List.of(8, 0, 1, 2, 3, 4, 5),
          0,
          wordsFrom(FIRST_SIGNAL_WORD));

  private static final SystemCalls CALLS =
      new SystemCalls(
          """
          io_getevents=4 epoll_pwait=22 fcntl=25 ioctl=29 flock=32 mkdirat=34 unlinkat=35 renameat=38
          statfs=43 ftruncate=46 fallocate=47 faccessat=48 openat=56 close=57 getdents64=61 read=63
          write=64 readv=65 writev=66 pread64=67 pwrite64=68 preadv=69 pwritev=70 sendfile=71
          pselect6=72 ppoll=73 splice=76 readlinkat=78 newfstatat=79 fstat=80 sync=81 fsync=82
          fdatasync=83 sync_file_range=84 waitid=95 futex=98 nanosleep=101 clock_nanosleep=115
          restart_syscall=128 rt_sigsuspend=133 rt_sigtimedwait=137 mq_timedsend=182
          setresuid=147 setresgid=149
          mq_timedreceive=183 msgrcv=188 msgsnd=189 semtimedop=192 semop=193 accept=202 connect=203
          sendto=206 recvfrom=207 sendmsg=211 recvmsg=212 brk=214 munmap=215 mremap=216 clone=220
          mmap=222 mprotect=226 msync=227 mlock=228 madvise=233 accept4=242 recvmmsg=243 wait4=260
          syncfs=267 sendmmsg=269 getrandom=278 membarrier=283 copy_file_range=285 preadv2=286
          pwritev2=287 statx=291 io_uring_enter=426 clone3=435 openat2=437 epoll_pwait2=441
          futex_waitv=449
          """,
          Instruction.BYTES,
          // mov x6, x7; svc #0
          "e60307aa010000d4");

  private final RegisterLayout registers;

  public A64Architecture() {
    this(MOST_ADDRESS_BITS);
  }

  private A64Architecture(int addressBits) {
    registers =
        new RegisterLayout(
            SP, FP, PC, LINK, METHOD, BYTECODE, 1L << FP | 1L << BYTECODE, (1L << addressBits) - 1);
  }

  private static List<Integer> wordsFrom(int first) {
    List<Integer> words = new ArrayList<>();
    for (int register = 0; register <= PC; register++) {
      words.add(first + register);
    }
    return List.copyOf(words);
  }

  @Override
  public String name() {
    return "aarch64";
  }

  @Override
  public int elfMachine() {
    return 183;
  }

  @Override
  public RegisterLayout registers() {
    return registers;
  }

  @Override
  public String registerName(int register) {
    return switch (register) {
      case SP -> "sp";
      case PC -> "pc";
      default -> "x" + register;
    };
  }

  @Override
  public Architecture withCodeUpTo(LongSupplier highestAddress) {
    int bits = Long.SIZE - Long.numberOfLeadingZeros(highestAddress.getAsLong());
    return bits < FEWEST_ADDRESS_BITS ? this : new A64Architecture(bits);
  }

  @Override
  public KernelLayout kernel() {
    return KERNEL;
  }

  @Override
  public int redZone() {
    return 16;
  }

  @Override
  public SystemCalls systemCalls() {
    return CALLS;
  }

  @Override
  public FrameLayout frames(int release) {
    return new FrameLayout(-72, -80, -64, release < SENDER_SP_MOVED ? 13 : 19, true);
  }

  @Override
  public CodePatterns patterns(Code code) {
    return new A64Patterns(code);
  }

  @Override
  public Emulator emulator(Code code) {
    return new Emulator(registers, new A64Instructions(code));
  }
}
