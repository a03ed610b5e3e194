package io.stackweave.internal.output.otlp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.internal.output.protobuf.Message;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import java.util.List;

/** Encodes attribute values. Strings stay inline: Pyroscope does not follow string references. */
final class Values {
  /** Pyroscope refuses a profile that has a longer label. */
  private static final int MAX_LABEL_BYTES = 2048;

  private static final String CUT = "...";

  private Values() {}

  /** Shortens a value that a store would make a label of: text, or a list of one text. */
  static Object forLabel(Object value) {
    if (value instanceof List<?> list && list.size() == 1 && list.get(0) instanceof String only) {
      return List.of(forLabel(only));
    }
    if (value instanceof String text && text.getBytes(UTF_8).length > MAX_LABEL_BYTES) {
      CharBuffer rest = CharBuffer.wrap(text);
      UTF_8
          .newEncoder()
          .onMalformedInput(CodingErrorAction.REPLACE)
          .encode(rest, ByteBuffer.allocate(MAX_LABEL_BYTES - CUT.length()), true);
      return text.substring(0, rest.position()) + CUT;
    }
    return value;
  }

  static Message anyValue(Object value) {
    Message any = new Message();
    if (value instanceof Boolean flag) {
      return any.explicitNumber(2, flag ? 1 : 0);
    }
    if (value instanceof Long || value instanceof Integer) {
      return any.explicitNumber(3, ((Number) value).longValue());
    }
    if (value instanceof Double real) {
      return any.fixed64(4, Double.doubleToRawLongBits(real));
    }
    if (value instanceof List<?> list) {
      Message array = new Message();
      list.forEach(item -> array.message(1, item == null ? new Message() : anyValue(item)));
      return any.message(5, array);
    }
    return any.text(1, value.toString());
  }
}
