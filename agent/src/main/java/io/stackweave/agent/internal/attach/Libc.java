package io.stackweave.agent.internal.attach;

import com.sun.jna.Function;
import com.sun.jna.LastErrorException;
import com.sun.jna.NativeLibrary;
import io.stackweave.internal.arch.all.Architectures;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;

/** The few system calls of attaching that Java lacks. The probe's library must be loaded. */
final class Libc {
  private static final int O_PATH = 1 << 21, O_CLOEXEC = 1 << 19;
  private static final int SIGQUIT = 3;
  private static final long UNCHANGED = -1;

  private Libc() {}

  /** The descriptor gives no access by itself. It only keeps the way to the folder. */
  static int openPath(Path folder) throws IOException {
    return call("open", folder.toString(), O_PATH | O_CLOEXEC);
  }

  static void close(int descriptor) throws IOException {
    call("close", descriptor);
  }

  static void quit(long pid) throws IOException {
    call("kill", (int) pid, SIGQUIT);
  }

  /** For the calling thread alone, which the C library's own function would not do. */
  static void setEffectiveUser(int uid) throws IOException {
    setEffective("setresuid", uid);
  }

  static void setEffectiveGroup(int gid) throws IOException {
    setEffective("setresgid", gid);
  }

  private static void setEffective(String name, int id) throws IOException {
    long number = Architectures.ofThisProcess().systemCalls().number(name);
    call("syscall", number, UNCHANGED, Integer.toUnsignedLong(id), UNCHANGED);
  }

  private static int call(String name, Object... arguments) throws IOException {
    try {
      return NativeLibrary.getProcess()
          .getFunction(name, Function.THROW_LAST_ERROR)
          .invokeInt(arguments);
    } catch (LastErrorException e) {
      throw new IOException(name + Arrays.toString(arguments) + " failed: " + e.getMessage(), e);
    }
  }

  static String describe(int errno) {
    return NativeLibrary.getProcess()
        .getFunction("strerror")
        .invokeString(new Object[] {errno}, false);
  }
}
