package io.stackweave.spring.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;
import org.springframework.web.util.HtmlUtils;

/** The endpoint's own pages. Each is one answer, so that one access rule covers all of it. */
final class Pages {
  private Pages() {}

  static byte[] list() {
    String scripts =
        Stream.of("dom", "endpoint", "messages", "awaited", "captures", "forms", "main")
            .map(name -> read(name + ".js"))
            .collect(Collectors.joining("\n"));
    return page(read("list.html") + "<script type=module>\n" + scripts + "</script>");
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
