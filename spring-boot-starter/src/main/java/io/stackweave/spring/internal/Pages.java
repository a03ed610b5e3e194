package io.stackweave.spring.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.internal.bridge.Formats;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import org.springframework.core.io.ClassPathResource;
import org.springframework.web.util.HtmlUtils;

/** The endpoint's own pages. Each is one answer, so that one access rule covers all of it. */
final class Pages {
  private Pages() {}

  static byte[] list() {
    String script = Formats.script("main.js", Pages::read);
    return page(read("list.html") + "<script type=module>\n" + script + "</script>");
  }

  /** Follows the page of a new thread dump, and gives it the address where the dump is kept. */
  static byte[] keptAt(long id, String run, String format) {
    String address =
        "captures/" + id + "?run=" + run + "&format=" + URLEncoder.encode(format, UTF_8);
    return ("<link rel=\"canonical\" href=\"" + HtmlUtils.htmlEscape(address) + "\">\n")
        .getBytes(UTF_8);
  }

  /** For an address under {@code captures/}. */
  static byte[] missingCapture(String why) {
    return page(read("missing.html").formatted(HtmlUtils.htmlEscape(why)));
  }

  private static byte[] page(String body) {
    return (read("head.html") + "<style>\n" + read("page.css") + "</style>\n" + body)
        .getBytes(UTF_8);
  }

  private static String read(String name) {
    try {
      return new ClassPathResource("page/" + name, Pages.class).getContentAsString(UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
