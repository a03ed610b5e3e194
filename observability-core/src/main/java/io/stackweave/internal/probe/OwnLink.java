package io.stackweave.internal.probe;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;

/** The probe in this process. */
record OwnLink(LiveMemory memory) implements Link {
  @Override
  public long call(String name, long[] arguments, byte[] buffer) {
    return OwnCalls.call((name + '\0').getBytes(US_ASCII), arguments, buffer, buffer.length);
  }

  @Override
  public ByteBuffer records(long address, int length) {
    return Probe.view(address, length);
  }
}
