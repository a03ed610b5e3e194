package io.stackweave.internal.resident;

import io.stackweave.internal.host.room.ProcessLimits;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.output.text.Wording;
import io.stackweave.internal.resident.account.MemoryAccount;
import io.stackweave.internal.resident.account.MemoryAccount.Container;
import io.stackweave.internal.resident.account.Part;
import io.stackweave.internal.resident.owners.LoadedClasses;
import io.stackweave.internal.resident.owners.Owners;
import io.stackweave.internal.resident.space.AddressSpace;
import io.stackweave.internal.resident.space.PageMap;
import io.stackweave.internal.resident.space.Pages;
import io.stackweave.internal.resident.space.Smaps;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A running or stopped process, whose kernel knows which pages are resident. */
record LiveSubject(long pid, Path folder, ProcessLimits limits, HotSpot vm) implements Subject {
  static LiveSubject own(HotSpot vm) {
    return new LiveSubject(
        ProcessHandle.current().pid(), Path.of("/proc/self"), ProcessLimits.OWN, vm);
  }

  static LiveSubject other(long pid, HotSpot vm) {
    Path folder = Path.of("/proc/" + pid);
    return new LiveSubject(pid, folder, ProcessLimits.of(folder), vm);
  }

  @Override
  public MemoryAccount take() throws IOException {
    Instant time = Instant.now();
    Smaps smaps = readSmaps();
    try (PageMap map = openPageMap()) {
      Pages pages = new Pages(smaps.pageBytes(), map == null ? Pages.Source.ALL : map);
      AddressSpace space = new AddressSpace(smaps.areas(), pages, vm.memory().process());
      vm.memory().forget();
      Owners owners = Owners.claim(space, vm, new LoadedClasses(vm));
      if (map == null) {
        space.note(
            "The kernel does not tell which pages are resident, so a mapping with several owners"
                + " is shared out by their sizes, and malloc-free may be too high.");
      }
      if (smaps.swappedBytes() > 0) {
        space.note(Wording.size(smaps.swappedBytes()) + " more are swapped out.");
      }
      if (smaps.hugeTlbBytes() > 0) {
        space.note(
            Wording.size(smaps.hugeTlbBytes())
                + " more are in reserved huge pages, which the kernel does not count as resident.");
      }
      Map<Part, Long> parts = space.tally();
      return owners.account("Process " + pid, pid, time, space, parts, container(parts));
    }
  }

  private Smaps readSmaps() throws IOException {
    try (InputStream in = new FileInputStream(folder.resolve("smaps").toFile())) {
      Smaps smaps = Smaps.read(in);
      if (!smaps.areas().isEmpty()) {
        return smaps;
      }
    } catch (IOException e) {
      if (folder.toFile().exists()) {
        throw new IOException(
            "The kernel does not list the process's memory: " + e.getMessage(), e);
      }
    }
    throw new IOException("Process " + pid + " has ended");
  }

  private @Nullable PageMap openPageMap() {
    try {
      return new PageMap(folder);
    } catch (IOException deniedOrAbsent) {
      return null;
    }
  }

  /** A command that runs in the same container is left out, since it is about to end. */
  private @Nullable Container container(Map<Part, Long> parts) {
    boolean beside = limits != ProcessLimits.OWN && limits.sharesMemoryWith(ProcessLimits.OWN);
    long jvm = limits.ownMemory() - parts.getOrDefault(Part.JAVA_HEAP_ALIASES, 0L);
    return limits
        .memoryCharge()
        .map(charge -> Container.of(charge, jvm, beside ? ProcessLimits.OWN.ownMemory() : 0))
        .orElse(null);
  }
}
