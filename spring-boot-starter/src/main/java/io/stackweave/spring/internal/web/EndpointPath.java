package io.stackweave.spring.internal.web;

import java.util.function.BiConsumer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.util.function.SingletonSupplier;

/** Which requests are the endpoint's, and what their answers get. */
final class EndpointPath {
  /** Only the page sends it, so that a script's requests never open a session for a token. */
  static final String FROM_PAGE = "Stackweave-Page";

  private final SingletonSupplier<String> base;

  /** Filters are made before the endpoints, so the path is asked for at the first request. */
  EndpointPath(ObjectProvider<PathMappedEndpoints> endpoints) {
    base =
        SingletonSupplier.of(
            () ->
                endpoints.stream()
                    .findFirst()
                    .map(mapped -> mapped.getPath(EndpointId.of("stackweave")))
                    .orElse(""));
  }

  boolean covers(String path) {
    String ours = base.obtain();
    return !ours.isEmpty()
        && path.startsWith(ours)
        && (path.length() == ours.length() || path.charAt(ours.length()) == '/');
  }

  boolean isBaseWithSlash(String path) {
    return path.equals(base.obtain() + "/");
  }

  /** Relative, so that it holds behind a proxy that adds a prefix. */
  String withoutSlash() {
    return ".." + base.obtain().substring(base.obtain().lastIndexOf('/'));
  }

  /** One address serves a page or JSON, and going Back must not show the one for the other. */
  static void forbidCaching(BiConsumer<String, String> addHeader) {
    addHeader.accept("Vary", "Accept");
    addHeader.accept("Cache-Control", "no-store");
  }

  /** Other sites cannot read these headers, which is what keeps the token from them. */
  static void tellCsrfToken(BiConsumer<String, String> addHeader, String header, String token) {
    addHeader.accept("Stackweave-Csrf-Header", header);
    addHeader.accept("Stackweave-Csrf-Token", token);
  }
}
