package io.stackweave.internal.output.text;

import java.util.Collection;
import java.util.StringJoiner;

/** A small JSON object, built member by member. */
public final class JsonObject {
  private final StringJoiner members = new StringJoiner(",");

  public JsonObject put(String name, String text) {
    return putJson(name, Names.json(text));
  }

  public JsonObject put(String name, long number) {
    return putJson(name, Long.toString(number));
  }

  public JsonObject put(String name, boolean flag) {
    return putJson(name, Boolean.toString(flag));
  }

  public JsonObject put(String name, JsonObject object) {
    return putJson(name, object.toString());
  }

  public JsonObject putTexts(String name, Collection<String> texts) {
    return putArray(name, texts.stream().map(Names::json).toList());
  }

  /** Adds an array of numbers or objects. */
  public JsonObject putArray(String name, Collection<?> values) {
    StringJoiner array = new StringJoiner(",", "[", "]");
    values.forEach(value -> array.add(value.toString()));
    return putJson(name, array.toString());
  }

  /** The object without its closing brace, for a caller that streams more members. */
  public String unclosed() {
    return "{" + members;
  }

  @Override
  public String toString() {
    return unclosed() + "}";
  }

  private JsonObject putJson(String name, String json) {
    members.add(Names.json(name) + ":" + json);
    return this;
  }
}
