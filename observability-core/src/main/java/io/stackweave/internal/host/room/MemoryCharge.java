package io.stackweave.internal.host.room;

/**
 * A control group's memory, in bytes.
 *
 * @param cached of what is used, the files that give way when memory is short
 * @param kernel of what is used, the kernel's own
 */
public record MemoryCharge(long limit, long used, long cached, long kernel) {
  public long spare() {
    return limit - used + cached;
  }
}
