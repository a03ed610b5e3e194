package io.stackweave.events;

import io.stackweave.testing.EmulatedJdk;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** The memory and lock events on an emulated AArch64 machine, for scripts/aarch64/test. */
@EnabledIfSystemProperty(named = EmulatedJdk.LONG_RUN, matches = "true")
class EmulatedEventsTest {
  private static final List<String> FLAGS =
      List.of(
          "-XX:TieredStopAtLevel=1",
          "-Xms400m",
          "-Xmx400m",
          "-Xnoclassgc",
          "-Dstackweave.ring-size=512MB",
          "-Dstackweave.symbols.path=/none");

  @TempDir Path folder;

  /** On the machine with the larger pages, since import tables are made writable by the page. */
  @Test
  void bytesAndWaitsAreTrue() {
    EmulatedJdk jdk = EmulatedJdk.JDK21;
    String command =
        jdk.main(
            FLAGS,
            EmulatedScenes.class,
            EmulatedJdk.library(folder, "events/mutex.c", "libmutex.so"),
            EmulatedJdk.library(folder, "events/memory.cpp", "libmemory.so"),
            EmulatedJdk.library(
                folder, "events/plugin.c", "libplugin.so", "-Wl,-z,now", "-fno-plt"));
    System.out.print(jdk.boot(folder, command).run());
  }
}
