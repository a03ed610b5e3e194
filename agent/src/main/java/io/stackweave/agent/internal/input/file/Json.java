package io.stackweave.agent.internal.input.file;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.Optional;

/** Reads the members of JSON objects. One that is missing or null reads as empty. */
public final class Json {
  private Json() {}

  /** Gson's own message is for programmers, but for its line. */
  public static String damage(Exception failure) {
    String where =
        String.valueOf(failure.getMessage()).replaceFirst("(?s).*( at line \\d+).*|.*", "$1");
    return "the JSON is damaged or cut short" + where + "; copy it again";
  }

  private static Optional<JsonElement> member(JsonObject json, String name) {
    return Optional.ofNullable(json.get(name)).filter(value -> !value.isJsonNull());
  }

  public static String text(JsonObject json, String name) {
    return member(json, name).map(JsonElement::getAsString).orElse("");
  }

  public static long number(JsonObject json, String name, long fallback) {
    return member(json, name).map(Json::whole).orElse(fallback);
  }

  /** Gson would drop a fraction, and wrap a number that is too large. */
  private static long whole(JsonElement number) {
    try {
      return number.getAsBigDecimal().longValueExact();
    } catch (ArithmeticException | NumberFormatException e) {
      throw new IllegalArgumentException(number + " is too large, or no whole number", e);
    }
  }

  public static boolean flag(JsonObject json, String name) {
    return member(json, name).map(JsonElement::getAsBoolean).orElse(false);
  }

  public static JsonArray array(JsonObject json, String name) {
    return member(json, name).map(JsonElement::getAsJsonArray).orElseGet(JsonArray::new);
  }

  public static JsonObject object(JsonObject json, String name) {
    return member(json, name).map(JsonElement::getAsJsonObject).orElseGet(JsonObject::new);
  }
}
