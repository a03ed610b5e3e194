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
  HTML;

  @Override
  public MimeType getProducedMimeType() {
    return switch (this) {
      case TEXT -> MimeTypeUtils.TEXT_PLAIN;
      case JSON -> MimeTypeUtils.APPLICATION_JSON;
      case HTML -> MimeTypeUtils.TEXT_HTML;
    };
  }

  @Override
  public boolean isDefault() {
    return this == TEXT;
  }
}
