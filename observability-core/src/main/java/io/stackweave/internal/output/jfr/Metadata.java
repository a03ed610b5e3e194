package io.stackweave.internal.output.jfr;

import io.stackweave.internal.output.analysis.Interner;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The record that declares a file's types: a tree of elements, after a table of its strings. */
final class Metadata {
  private static final int RECORD_TYPE = 0;

  private record Element(String name, Map<String, String> attributes, List<Element> children) {
    Element(String name) {
      this(name, new LinkedHashMap<>(), new ArrayList<>());
    }

    Element with(String attribute, Object value) {
      attributes.put(attribute, value.toString());
      return this;
    }

    Element add(Element child) {
      children.add(child);
      return this;
    }
  }

  private Metadata() {}

  static Encoder encode() {
    Element types = new Element("metadata");
    for (JfrType type : JfrType.values()) {
      types.add(declaration(type));
    }
    Element region = new Element("region").with("locale", "en_US").with("gmtOffset", 0);
    Interner<String> strings = new Interner<>();
    Encoder tree = new Encoder();
    encode(new Element("root").add(types).add(region), strings, tree);
    // The type, the start, the duration and the metadata's id.
    Encoder record = new Encoder().number(RECORD_TYPE).number(0).number(0).number(1);
    record.number(strings.values().size());
    strings.values().forEach(record::text);
    return record.append(tree);
  }

  private static Element declaration(JfrType type) {
    Element element = new Element("class").with("name", type.typeName).with("id", type.id());
    switch (type.kind) {
      case PLAIN -> {}
      case WRAPPER -> element.with("simpleType", true);
      case ANNOTATION -> element.with("superType", "java.lang.annotation.Annotation");
      case UNIT ->
          element
              .with("superType", "java.lang.annotation.Annotation")
              .add(annotation(JfrType.CONTENT_TYPE));
      case EVENT ->
          element
              .with("superType", "jdk.jfr.Event")
              .add(label(type.typeName.substring(type.typeName.indexOf('.') + 1)))
              .add(annotation(JfrType.CATEGORY).with("value-0", "Profiling"));
    }
    type.fields().forEach(field -> element.add(field(field.split("[ =]", -1))));
    return element;
  }

  private static Element field(String[] words) {
    JfrType type = JfrType.valueOf(words[1].replaceAll("\\W", ""));
    Element field = new Element("field").with("name", words[0]).with("class", type.id());
    if (words[1].endsWith("*")) {
      field.with("constantPool", true);
    } else if (words[1].endsWith("[]")) {
      field.with("dimension", 1);
    }
    if (words.length > 2) {
      Element unit = annotation(JfrType.valueOf(words[2]));
      field.add(words.length > 3 ? unit.with("value", words[3]) : unit);
    }
    return field.add(label(words[0]));
  }

  /** {@code Stack Trace} for {@code stackTrace}. */
  private static Element label(String name) {
    String words = name.substring(1).replaceAll("[A-Z]", " $0");
    return annotation(JfrType.LABEL).with("value", Character.toUpperCase(name.charAt(0)) + words);
  }

  private static Element annotation(JfrType type) {
    return new Element("annotation").with("class", type.id());
  }

  private static void encode(Element element, Interner<String> strings, Encoder out) {
    out.number(strings.idOf(element.name())).number(element.attributes().size());
    element
        .attributes()
        .forEach((name, value) -> out.number(strings.idOf(name)).number(strings.idOf(value)));
    out.number(element.children().size());
    element.children().forEach(child -> encode(child, strings, out));
  }
}
