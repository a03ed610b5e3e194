package io.stackweave.internal.output.otf2;

import io.stackweave.otf2.AttributeValue;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** The properties of one definition, as they are read. */
final class PropertySet {
  private final ChunkReader in;
  private final StringTable strings;
  private final Map<String, AttributeValue> values = new HashMap<>();

  PropertySet(ChunkReader in, StringTable strings) {
    this.in = in;
    this.strings = strings;
  }

  void put(int name, AttributeValue value) throws IOException {
    values.put(strings.get(name), value);
  }

  void clear() {
    values.clear();
  }

  boolean has(String name) {
    return values.containsKey(name);
  }

  long number(String name) throws IOException {
    AttributeValue value = values.get(name);
    if (value == null) {
      throw in.fault("the property " + name + " is missing");
    }
    return value.bits();
  }

  long number(String name, long absent) throws IOException {
    return has(name) ? number(name) : absent;
  }

  String text(String name) throws IOException {
    return strings.get(number(name));
  }

  /** The texts whose names start with a prefix, by the rest of their names. */
  Map<String, String> texts(String prefix) throws IOException {
    Map<String, String> texts = new HashMap<>();
    for (String name : values.keySet()) {
      if (name.startsWith(prefix)) {
        texts.put(name.substring(prefix.length()), text(name));
      }
    }
    return texts;
  }
}
