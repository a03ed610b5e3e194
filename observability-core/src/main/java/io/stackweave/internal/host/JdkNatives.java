package io.stackweave.internal.host;

import io.stackweave.internal.host.room.HeapRoom;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.Adler32;
import java.util.zip.DataFormatException;
import java.util.zip.GZIPOutputStream;
import java.util.zip.Inflater;

/**
 * Calls, once, the JDK's native methods that a capture needs. The JVM links each at its first call,
 * under the dynamic loader's lock, and a thread that is stuck in {@code dlopen} holds that lock.
 */
public final class JdkNatives {
  private JdkNatives() {}

  @SuppressWarnings({"CheckReturnValue", "ReturnValueIgnored"}) // Only the calls matter.
  public static void link() {
    new Throwable().getStackTrace();
    new WeakReference<>(null).clear();
    HeapRoom.link();
    new Adler32().update(new byte[1]);
    Inflater inflater = new Inflater();
    try {
      ManagementFactory.getThreadMXBean().getThreadInfo(Thread.currentThread().getId(), 0);
    } catch (LinkageError noManagementModule) {
      // A dump does without Java's locks then.
    }
    Path program = Path.of("/proc/self/exe");
    Files.exists(program);
    Files.isReadable(program);
    program.toFile().lastModified();
    try (FileChannel channel = FileChannel.open(program);
        InputStream in = Files.newInputStream(program);
        InputStream taskFile = new FileInputStream("/proc/self/comm");
        OutputStream zipped = new GZIPOutputStream(OutputStream.nullOutputStream())) {
      Files.readSymbolicLink(program);
      channel.read(ByteBuffer.allocate(1), channel.size() - channel.position() - 1);
      in.available();
      taskFile.read();
      taskFile.readNBytes(64);
      zipped.write(in.read());
      inflater.setInput(new byte[1]);
      inflater.inflate(new byte[1]);
    } catch (IOException | DataFormatException unreadable) {
      // They are then linked when they are first needed.
    } finally {
      inflater.end();
    }
  }
}
