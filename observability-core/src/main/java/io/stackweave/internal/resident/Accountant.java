package io.stackweave.internal.resident;

import io.stackweave.Settings;
import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.all.Architectures;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.tables.UnsupportedVmException;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.hotspot.tables.VmVersion;
import io.stackweave.internal.outside.OutsideJvm;
import io.stackweave.internal.outside.core.CoreFile;
import io.stackweave.internal.probe.LinkLostException;
import io.stackweave.internal.probe.Probe;
import io.stackweave.internal.probe.SocketLink;
import io.stackweave.internal.process.Libjvm;
import io.stackweave.internal.resident.account.MemoryAccount;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.target.CodeMapping;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.ProcessFacts;
import io.stackweave.internal.target.ProcessRoot;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.threads.TaskFiles;
import io.stackweave.walker.ProcessMemory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes accounts of one JVM's resident memory. It only reads: no thread is stopped, and no code
 * runs in the JVM. The message of an {@link IOException} has the cause and the cure. For one thread
 * at a time.
 */
public final class Accountant implements AutoCloseable {
  /** No method is looked up, so the caches stay empty. */
  private static final long CACHE_BYTES = 1 << 16;

  private static final AtomicBoolean REHEARSED = new AtomicBoolean();

  private final Subject subject;
  private final Runnable release;

  private Accountant(Subject subject, Runnable release) {
    this.subject = subject;
    this.release = release;
  }

  public static Accountant ofProcess(long pid, Settings settings) throws IOException {
    OutsideJvm jvm = OutsideJvm.ofProcess(pid, settings);
    return new Accountant(
        LiveSubject.other(pid, Objects.requireNonNull(jvm.hotSpot())), jvm::close);
  }

  /** Of a process that has the probe, which needs no right to trace it. Closing ends the link. */
  public static Accountant through(SocketLink link) throws IOException {
    long pid = link.pid();
    try {
      HotSpot vm = read(link.memory(), TaskFiles.of(pid)::maps, new ProcessRoot(pid)::locate);
      return new Accountant(LiveSubject.other(pid, vm), link::close);
    } catch (IOException | RuntimeException e) {
      link.close();
      throw e;
    }
  }

  public static Accountant ofThisProcess(Settings settings) throws IOException {
    HotSpot vm = read(Probe.load(settings).memory(), ProcessFacts::ownMaps, Path::of);
    Accountant accountant = new Accountant(LiveSubject.own(vm), () -> {});
    // Loading the classes that take an account would otherwise show as growth.
    if (!REHEARSED.getAndSet(true)) {
      accountant.take();
    }
    return accountant;
  }

  /** The root is a folder with the libraries of the machine that the core comes from, or null. */
  public static Accountant ofCore(Path file, @Nullable Path root, Settings settings)
      throws IOException {
    Probe.load(settings);
    CoreFile core = CoreFile.open(file, root);
    OutsideJvm jvm = OutsideJvm.through(core);
    HotSpot vm = jvm.hotSpot();
    if (vm == null) {
      jvm.close();
      throw new IOException(
          "The JVM's own tables cannot be read from " + file + "; the dump command says why");
    }
    return new Accountant(new CoreSubject(core, vm), jvm::close);
  }

  /** Two accounts give the growth between them: {@link MemoryAccount#since}. */
  public MemoryAccount take() throws IOException {
    try {
      return subject.take();
    } catch (UnsupportedVmException e) {
      throw new IOException(e.getMessage(), e);
    } catch (Unreadable | LinkLostException e) {
      throw new IOException("The JVM's tables cannot be read: it has ended, or is damaged", e);
    }
  }

  @Override
  public void close() {
    release.run();
  }

  private static HotSpot read(
      ProcessMemory process, Supplier<List<String>> maps, Function<String, Path> locator)
      throws IOException {
    Memory memory = new Memory(process);
    try {
      Libjvm libjvm =
          Libjvm.among(CodeMapping.parse(maps.get()))
              .orElseThrow(() -> new UnsupportedVmException("it has no libjvm.so"));
      Map<String, Long> symbols = libjvm.symbols(memory, locator.apply(libjvm.mapping().path()));
      Architecture architecture = Architectures.ofThisProcess();
      VmStructs structs = VmStructs.read(memory, new ProcessFacts(architecture, 0, symbols, maps));
      int release = VmVersion.read(memory, structs).release();
      return HotSpot.read(
          memory, new ProcessFacts(architecture, release, symbols, maps), structs, CACHE_BYTES);
    } catch (UnsupportedVmException e) {
      throw new IOException(e.getMessage(), e);
    } catch (Unreadable | BadFileException e) {
      throw new IOException("The JVM's tables cannot be read", e);
    }
  }
}
