package io.stackweave.agent.memory;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.stackweave.agent.AgentJar;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** What the memory command printed as JSON. */
record Account(JsonObject json) {
  static final long MB = 1 << 20;

  static Command command(Object... arguments) {
    return Jdk.JDK17
        .java("-XX:TieredStopAtLevel=1", "-jar", AgentJar.path(), "memory")
        .with(arguments);
  }

  static Account of(Object subject) {
    return parse(command(subject, "-f", "json").run());
  }

  static Account parse(String text) {
    return new Account(JsonParser.parseString(text).getAsJsonObject());
  }

  /** By the kernel's own count. */
  static long residentBytesOf(long pid) throws IOException {
    String status = Files.readString(Path.of("/proc/" + pid + "/status"));
    return 1024 * Long.parseLong(status.replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1"));
  }

  long resident() {
    return json.get("residentBytes").getAsLong();
  }

  long sum() {
    return parts().mapToLong(part -> part.get("bytes").getAsLong()).sum();
  }

  long bytes(String name) {
    return number(name, "bytes");
  }

  long number(String name, String member) {
    return parts()
        .filter(part -> part.get("name").getAsString().equals(name))
        .mapToLong(part -> part.get(member).getAsLong())
        .sum();
  }

  private Stream<JsonObject> parts() {
    return json.getAsJsonArray("parts").asList().stream().map(JsonElement::getAsJsonObject);
  }
}
