package io.stackweave.internal.output.otlp;

import io.stackweave.internal.output.protobuf.Message;
import java.util.List;

/** Encodes attribute values. Strings stay inline: Pyroscope does not follow string references. */
final class Values {
  private Values() {}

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
