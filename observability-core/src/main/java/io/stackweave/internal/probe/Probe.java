package io.stackweave.internal.probe;

import com.sun.jna.JNIEnv;
import io.stackweave.Settings;
import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.all.Architectures;
import io.stackweave.internal.probe.jna.NativeLinker;
import io.stackweave.internal.target.CLibrary;
import io.stackweave.internal.target.ProcessFacts;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** The loaded probe. The library is one for the process, and is never unloaded. */
public final class Probe {
  /** Of the probe's calls and records. */
  public static final int VERSION = 4;

  private static final int MAX_DEMANGLED = 16 * 1024;

  private static @Nullable Probe loaded;

  private final LiveMemory memory = new LiveMemory();
  private final ProbeCalls calls = new ProbeCalls(new OwnLink(memory));

  private Probe() {}

  /**
   * Loads it, unless that has been done.
   *
   * @throws IllegalStateException with the cause and the cure
   */
  public static synchronized Probe load(Settings settings) {
    if (loaded == null) {
      Architecture architecture = Architectures.ofThisProcess();
      if (CLibrary.isMusl(ProcessFacts.ownMaps())) {
        throw new IllegalStateException(
            CLibrary.NO_MUSL + " Use an image that has glibc, such as Debian or Ubuntu.");
      }
      // The probe stays mapped. An open library would keep JNA's cleaner thread, and with it our
      // class loader, alive for good.
      try (NativeLinker.Library library = NativeFiles.open(settings, architecture)) {
        requireVersion(library.callInt("sw_version"), "This process");
        library.bind(OwnCalls.class);
      }
      if (OwnCalls.memoryInit() == 0) {
        throw new IllegalStateException(
            "Both process_vm_readv and /proc/self/mem are denied. Allow one of them in the"
                + " sandbox.");
      }
      loaded = new Probe();
      SpanTable.connect(view(loaded.calls.spanTable(), RequestLog.END));
    }
    return loaded;
  }

  public LiveMemory memory() {
    return memory;
  }

  /** For sampling this process. The probe learns of the JVM from the calling thread. */
  public ProbeCalls calls() {
    OwnCalls.joinJvm(JNIEnv.CURRENT);
    return calls;
  }

  /** Waits, on a thread of its own, for one command to connect to a new socket. */
  public void serve(String socketPath) {
    OwnCalls.joinJvm(JNIEnv.CURRENT);
    int error = OwnCalls.serve(socketPath);
    if (error != 0) {
      throw new IllegalStateException(
          "The probe cannot listen at " + socketPath + ": errno " + error);
    }
  }

  /** The full signature for a C++ name, or the name itself if it cannot be demangled. */
  public String demangle(String name) {
    byte[] into = new byte[Math.min(MAX_DEMANGLED, 256 + 32 * name.length())];
    int length =
        OwnCalls.demangle((name + '\0').getBytes(StandardCharsets.UTF_8), into, into.length);
    return length == 0 ? name : new String(into, 0, length, StandardCharsets.UTF_8);
  }

  /** A window on native memory, which the caller knows to stay mapped. */
  static ByteBuffer view(long address, long size) {
    return NativeLinker.get().view(address, size);
  }

  static long addressOf(ByteBuffer direct) {
    return NativeLinker.get().addressOf(direct);
  }

  static void requireVersion(long version, String process) {
    if (version != VERSION) {
      throw new IllegalStateException(
          process
              + " has version "
              + version
              + " of the probe, and this Stackweave needs version "
              + VERSION
              + ". Use one release of Stackweave in a process, and extract native-dir again after"
              + " an upgrade.");
    }
  }
}
