package io.stackweave.internal.host;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where captures are taken. */
public final class Host {
  public static final long PID = ProcessHandle.current().pid();
  public static final String VM =
      System.getProperty("java.vm.name") + " " + System.getProperty("java.vm.version");
  public static final String NAME = name();

  private Host() {}

  /** From the kernel, since InetAddress would ask a name server. */
  private static String name() {
    try {
      return Files.readAllLines(Path.of("/proc/sys/kernel/hostname")).get(0);
    } catch (IOException hidden) {
      return "";
    }
  }
}
