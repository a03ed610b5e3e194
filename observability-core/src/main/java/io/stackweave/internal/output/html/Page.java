package io.stackweave.internal.output.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.internal.output.text.JsonObject;
import io.stackweave.internal.output.text.Names;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * What the pages share. The application's text goes only into the JSON data, and the scripts put it
 * only into text nodes and on the canvas. A content policy allows nothing else to run or load.
 */
final class Page {
  private final String folder;
  private final String script;
  private final List<String> allowedScripts = new ArrayList<>();
  private final Appendable out;

  /** The folder has the page's body, its style, and the module {@code main.js}. */
  Page(String folder, Appendable out) {
    this.folder = folder;
    this.out = out;
    script = scriptOf(folder);
    allow(script);
  }

  /** A page that is opened from this one's data is under this one's content policy too. */
  void carries(String... folders) {
    Stream.of(folders).map(Page::scriptOf).forEach(this::allow);
  }

  private void allow(String someScript) {
    allowedScripts.add("'sha256-" + sha256(someScript) + "'");
  }

  private static String scriptOf(String folder) {
    return Modules.join(folder + "/main.js", Page::resource);
  }

  /** Writes all up to the data's own arrays. The title is ours, and no text of the user's. */
  void begin(
      String title, boolean filtered, List<String> facts, List<String> remarks, JsonObject data)
      throws IOException {
    out.append(
        resource("page.html")
            .replace("{{script-hashes}}", String.join(" ", allowedScripts))
            .replace("{{title}}", title)
            .replace("{{style}}", resource("page.css") + resource(folder + "/style.css"))
            .replace("{{body}}", resource(folder + "/body.html")));
    out.append("<script id=\"data\" type=\"application/json\">")
        .append(data.put("filtered", filtered).unclosed());
    texts("facts", facts);
    texts("remarks", remarks);
  }

  /** Adds an array to the data. Each element is given as JSON. */
  void array(String member, int size, IntFunction<String> element) throws IOException {
    out.append(",\n\"").append(member).append("\":[");
    for (int i = 0; i < size; i++) {
      out.append(i == 0 ? "" : ",").append(element.apply(i));
    }
    out.append(']');
  }

  void texts(String member, List<String> texts) throws IOException {
    array(member, texts.size(), i -> Names.json(Names.oneLine(texts.get(i))));
  }

  /** Adds a member that holds many numbers. Nothing else may be added until they are closed. */
  PackedNumbers packed(String member) throws IOException {
    out.append(",\n\"").append(member).append("\":");
    return new PackedNumbers(out);
  }

  void end() throws IOException {
    out.append("}</script>\n<script type=\"module\">").append(script).append("</script>\n");
  }

  /** A browser hashes a script after it has made every line end a line feed. */
  private static String resource(String file) {
    try (InputStream in = Objects.requireNonNull(Page.class.getResourceAsStream(file), file)) {
      return new String(in.readAllBytes(), UTF_8).replace("\r\n", "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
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
