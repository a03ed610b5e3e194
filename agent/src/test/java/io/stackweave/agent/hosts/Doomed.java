package io.stackweave.agent.hosts;

import java.io.IOException;
import java.util.concurrent.locks.LockSupport;

/** Works in one method, after a byte of input in another, and after a second crashes in JNI. */
public final class Doomed {
  private static volatile long sink;

  private Doomed() {}

  public static void main(String[] args) throws IOException {
    System.load(args[0]);
    System.out.println("ready");
    while (System.in.available() < 1) {
      early();
      LockSupport.parkNanos(5_000_000);
    }
    while (System.in.available() < 2) {
      late();
      LockSupport.parkNanos(5_000_000);
    }
    crash(0);
  }

  private static void early() {
    spin();
  }

  private static void late() {
    spin();
  }

  private static void spin() {
    long value = sink | 1;
    for (int i = 0; i < 5_000_000; i++) {
      value = value * 31 + (value >>> 7);
    }
    sink = value;
  }

  private static native void crash(long address);
}
