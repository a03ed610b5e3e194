package io.stackweave.spring.internal;

import org.springframework.boot.actuate.endpoint.Producible;
import org.springframework.util.MimeType;
import org.springframework.util.MimeTypeUtils;

/**
 * The format that a request's Accept header asks for. Of those that it names, Boot takes the last
 * here; for a wildcard, the default.
 */
public enum View implements Producible<View> {
  TEXT,
  JSON,
  HTML,
  /** Programs ask for HTML too, as Java's URLConnection does, but only browsers for XHTML. */
  BROWSER;

  String format() {
    return (this == BROWSER ? HTML : this).name();
  }

  @Override
  public MimeType getProducedMimeType() {
    return switch (this) {
      case TEXT -> MimeTypeUtils.TEXT_PLAIN;
      case JSON -> MimeTypeUtils.APPLICATION_JSON;
      case HTML -> MimeTypeUtils.TEXT_HTML;
      case BROWSER -> new MimeType("application", "xhtml+xml");
    };
  }

  @Override
  public boolean isDefault() {
    return this == TEXT;
  }
}
