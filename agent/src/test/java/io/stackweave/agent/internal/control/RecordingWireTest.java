package io.stackweave.agent.internal.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.FileHash;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The model is filled by reflection, so that a component that the wire lacks is noticed. */
class RecordingWireTest {
  private final Random random = new Random(5);

  @Test
  void everyComponentArrivesAndACutIsNoticed() throws Exception {
    Definitions.Builder definitions = new Definitions.Builder();
    Samples samples = new Samples();
    for (int i = 0; i < 300; i++) {
      Sample any = any(Sample.class);
      samples.add(
          new Sample(
              any.timeNanos(),
              definitions.location(any(Location.class)),
              definitions.stack(List.of(any(Frame.class), any(Frame.class), Frame.stub("root"))),
              any.weight() >>> 9,
              any.state(),
              i % 2 == 0 ? null : any.span(),
              any.virtualThreadId()));
    }
    Recording recording = new Recording(any(Header.class), definitions.build(), samples);
    ByteArrayOutputStream wire = new ByteArrayOutputStream();
    Reply.writeRecording(new DataOutputStream(wire), recording);

    assertThat(read(wire.toByteArray())).isEqualTo(new Reply.Recorded(recording));
    assertThatThrownBy(() -> read(Arrays.copyOf(wire.toByteArray(), wire.size() - 1)))
        .isInstanceOf(EOFException.class);
  }

  private static Reply read(byte[] wire) throws Exception {
    return Reply.read(new DataInputStream(new ByteArrayInputStream(wire)));
  }

  private <T> T any(Class<T> type) throws ReflectiveOperationException {
    Class<?>[] types =
        Stream.of(type.getRecordComponents()).map(RecordComponent::getType).toArray(Class[]::new);
    Object[] values = new Object[types.length];
    for (int i = 0; i < types.length; i++) {
      values[i] = types[i].isRecord() ? any(types[i]) : plain(types[i]);
    }
    return type.getConstructor(types).newInstance(values);
  }

  private Object plain(Class<?> type) {
    if (type.isEnum()) {
      return type.getEnumConstants()[random.nextInt(type.getEnumConstants().length)];
    }
    String text = "näme😀".repeat(random.nextInt(50) == 0 ? 1_000 : 1) + random.nextInt(100);
    return Map.<Class<?>, Object>of(
            long.class, random.nextLong(),
            int.class, random.nextInt(),
            boolean.class, random.nextBoolean(),
            String.class, text,
            FileHash.class, FileHash.of(text),
            List.class, List.of(text, ""),
            Map.class, Map.of(text, "value"))
        .get(type);
  }
}
