package io.stackweave.internal.output.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.text.JsonObject;
import io.stackweave.internal.output.text.Wording;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Objects;
import java.util.function.IntFunction;

/**
 * What the pages share. The application's text goes only into the JSON data, and the scripts put it
 * only into text nodes and on the canvas. A content policy allows nothing else to run or load.
 */
final class Page {
  private final String name;
  private final Appendable out;

  /** The name is that of the page's resources. */
  Page(String name, Appendable out) {
    this.name = name;
    this.out = out;
  }

  /** Writes all up to the data's own arrays. */
  void begin(Recording recording) throws IOException {
    out.append(
        resource("page.html")
            .replace("{{script-hash}}", sha256(script()))
            .replace("{{title}}", Wording.title(recording.header()))
            .replace("{{style}}", resource("page.css") + resource(name + ".css"))
            .replace("{{body}}", resource(name + ".html")));
    JsonObject data =
        new JsonObject()
            .put("intervalNanos", recording.header().generator().periodNanos())
            .putTexts("facts", Wording.facts(recording))
            .putTexts("remarks", Wording.remarks(recording));
    out.append("<script id=\"data\" type=\"application/json\">").append(data.unclosed());
  }

  /** Adds an array to the data. Each element is given as JSON. */
  void array(String member, int size, IntFunction<String> element) throws IOException {
    out.append(",\n\"").append(member).append("\":[");
    for (int i = 0; i < size; i++) {
      out.append(i == 0 ? "" : ",").append(element.apply(i));
    }
    out.append(']');
  }

  void end() throws IOException {
    out.append("}</script>\n<script>").append(script()).append("</script>\n");
  }

  private String script() throws IOException {
    return resource("page.js") + resource(name + ".js");
  }

  /** A browser hashes a script after it has made every line end a line feed. */
  private static String resource(String file) throws IOException {
    try (InputStream in = Objects.requireNonNull(Page.class.getResourceAsStream(file), file)) {
      return new String(in.readAllBytes(), UTF_8).replace("\r\n", "\n");
    }
  }

  private static String sha256(String text) {
    try {
      return Base64.getEncoder()
          .encodeToString(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
