package io.stackweave.agent.internal.input.jfr.parser;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The types of a chunk, from its tree of elements. */
final class Metadata {
  private record Element(String name, Map<String, String> attributes, List<Element> children) {
    String get(String attribute) {
      return attributes.getOrDefault(attribute, "");
    }

    List<Element> all(String wanted) {
      List<Element> found = new ArrayList<>();
      for (Element child : children) {
        if (child.name.equals(wanted)) {
          found.add(child);
        }
      }
      return found;
    }
  }

  final List<Type> types = new ArrayList<>();
  private final Map<String, Type> byName = new HashMap<>();
  private final LongMap indexes = new LongMap();
  private final ByteBuffer encoded;

  /** Most chunks declare what the one before them did, which is then not read again. */
  static Metadata read(ByteBuffer chunk, int at, @Nullable Metadata previous) {
    Cursor in = new Cursor(chunk, at);
    int end = in.recordEnd();
    // The record's type, start, duration and id.
    for (int i = 0; i < 4; i++) {
      in.number();
    }
    ByteBuffer encoded = chunk.slice(in.at, end - in.at);
    return previous != null && previous.encoded.equals(encoded) ? previous : new Metadata(encoded);
  }

  private Metadata(ByteBuffer encoded) {
    this.encoded = encoded;
    Cursor in = new Cursor(encoded, 0);
    List<String> strings = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      strings.add(in.text(key -> ""));
    }
    List<Element> classes = new ArrayList<>();
    for (Element part : element(in, strings, 0).all("metadata")) {
      classes.addAll(part.all("class"));
    }
    for (Element declared : classes) {
      Type type = new Type(id(declared.get("id")), declared.get("name"), types.size());
      indexes.put(type.id, type.index);
      byName.put(type.name, type);
      types.add(type);
    }
    for (Type type : types) {
      List<Field> fields = new ArrayList<>();
      for (Element field : classes.get(type.index).all("field")) {
        fields.add(field(field));
      }
      type.declare(fields);
    }
  }

  Type type(long id) {
    int index = (int) indexes.get(id, -1);
    return index < 0 ? Type.NONE : types.get(index);
  }

  Type type(String name) {
    return byName.getOrDefault(name, Type.NONE);
  }

  private Field field(Element field) {
    String unit = "";
    for (Element annotation : field.all("annotation")) {
      if (type(id(annotation.get("class"))).name.startsWith("jdk.jfr.Time")) {
        unit = annotation.get("value");
      }
    }
    return new Field(
        field.get("name"),
        type(id(field.get("class"))),
        field.get("constantPool").equals("true"),
        field.get("dimension").equals("1"),
        unit);
  }

  private static long id(String text) {
    try {
      return Long.parseLong(text);
    } catch (NumberFormatException damaged) {
      return Type.NONE.id;
    }
  }

  private static Element element(Cursor in, List<String> strings, int depth) {
    in.require(depth < Cursor.MOST_DEPTH);
    Element element =
        new Element(strings.get((int) in.number()), new HashMap<>(), new ArrayList<>());
    for (int left = in.count(); left > 0; left--) {
      element.attributes.put(strings.get((int) in.number()), strings.get((int) in.number()));
    }
    for (int left = in.count(); left > 0; left--) {
      element.children.add(element(in, strings, depth + 1));
    }
    return element;
  }
}
