package io.stackweave.agent.internal.attach;

import java.io.Closeable;
import java.io.IOException;

/** A file of the command's in a JVM's folder. It is removed on closing, and on Ctrl-C. */
final class GuestFile implements AutoCloseable {
  private final String path;
  private final Closeable removal;
  private boolean removed;

  GuestFile(String path, Closeable removal) {
    this.path = path;
    this.removal = removal;
    Runtime.getRuntime().addShutdownHook(new Thread(this::close, "stackweave-tidy"));
  }

  /** As that JVM knows it. */
  String path() {
    return path;
  }

  @Override
  public synchronized void close() {
    try {
      if (!removed) {
        removed = true;
        removal.close();
      }
    } catch (IOException e) {
      System.err.println("stackweave: " + path + " could not be removed: " + e.getMessage());
    }
  }
}
