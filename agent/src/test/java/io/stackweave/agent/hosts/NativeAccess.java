package io.stackweave.agent.hosts;

/** Prints what Netty asks before it picks its allocator. */
public final class NativeAccess {
  private NativeAccess() {}

  public static void main(String[] args) throws Exception {
    Thread.sleep(200);
    Module own = NativeAccess.class.getModule();
    System.out.println(
        "native access: " + Module.class.getMethod("isNativeAccessEnabled").invoke(own));
  }
}
