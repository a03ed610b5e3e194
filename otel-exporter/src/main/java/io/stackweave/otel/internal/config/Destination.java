package io.stackweave.otel.internal.config;

import io.stackweave.Settings;
import io.stackweave.otel.internal.config.Sources.Given;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where and how to send.
 *
 * @param url complete with the path that the protocol gives profiles
 * @param timeout for one attempt
 * @param sources where the options came from, for advice
 */
public record Destination(
    URI url,
    Protocol protocol,
    Headers headers,
    boolean gzip,
    Duration timeout,
    @Nullable Path certificate,
    @Nullable Path clientCertificate,
    @Nullable Path clientKey,
    Sources sources) {
  private static final String HTTP_PATH = "/v1development/profiles";
  private static final String GRPC_PATH =
      "/opentelemetry.proto.collector.profiles.v1development.ProfilesService/Export";
  private static final Pattern HOST_AND_PORT = Pattern.compile("(\\[.+]|[^:]+)(:[1-9]\\d{0,4})?");
  private static final int GRPC_PORT = 4317;
  private static final Duration MAX_TIMEOUT = Duration.ofHours(1);

  /** Empty if no endpoint is set. */
  static Optional<Destination> read(Sources sources) {
    return sources.get("endpoint").map(endpoint -> read(sources, endpoint));
  }

  private static Destination read(Sources sources, Given endpoint) {
    URI base = baseUrl(endpoint, sources);
    Protocol protocol =
        sources
            .get("protocol")
            .map(Destination::protocol)
            .orElse(
                base.getRawAuthority().endsWith(":" + GRPC_PORT) ? Protocol.GRPC : Protocol.HTTP);
    Given headers = sources.get("headers").orElse(new Given("export.headers", ""));
    Path clientCertificate = sources.get("client-certificate").map(Destination::file).orElse(null);
    Path clientKey = sources.get("client-key").map(Destination::file).orElse(null);
    if ((clientCertificate == null) != (clientKey == null)) {
      throw new IllegalArgumentException(
          "only one of the client certificate and the client key is set; give both "
              + sources.advice("client-certificate")
              + ", and "
              + sources.advice("client-key"));
    }
    return new Destination(
        withPath(base, protocol, endpoint.isSignalsOwn()),
        protocol,
        new Headers(headers.name(), headers.value()),
        sources.get("compression").map(Destination::gzip).orElse(true),
        sources.get("timeout").map(Destination::timeout).orElse(Duration.ofSeconds(10)),
        sources.get("certificate").map(Destination::file).orElse(null),
        clientCertificate,
        clientKey,
        sources);
  }

  public boolean tls() {
    return url.getScheme().equals("https");
  }

  /** For people. It leaves out the query, which may hold a token. */
  @Override
  public String toString() {
    String path = protocol == Protocol.HTTP ? url.getRawPath() : "";
    return url.getScheme() + "://" + url.getRawAuthority() + path + " (" + protocol + ")";
  }

  @SuppressWarnings("UnusedException") // The cause quotes the URL, which may hold a password.
  private static URI baseUrl(Given endpoint, Sources sources) {
    String cure = "; give one such as http://localhost:4318";
    URI url;
    try {
      url = new URI(endpoint.value());
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(
          endpoint.name() + " is not a URL (" + e.getReason() + ")" + cure);
    }
    // The authority, and not the host: URI sees no host in a container's name such as otel_1.
    String authority = url.getRawAuthority();
    if (authority == null || !String.valueOf(url.getScheme()).matches("(?i)https?")) {
      throw new IllegalArgumentException(endpoint.name() + " is not an http or https URL" + cure);
    }
    if (authority.contains("@")) {
      throw new IllegalArgumentException(
          endpoint.name() + " holds a user name; send credentials in " + sources.advice("headers"));
    }
    if (!HOST_AND_PORT.matcher(authority).matches() || url.getPort() > 65_535) {
      throw new IllegalArgumentException(endpoint.name() + " has a bad host or port" + cure);
    }
    return url;
  }

  private static URI withPath(URI base, Protocol protocol, boolean asItIs) {
    String origin = base.getScheme().toLowerCase(Locale.ROOT) + "://" + base.getRawAuthority();
    if (protocol == Protocol.GRPC) {
      return URI.create(origin + GRPC_PATH);
    }
    String query = base.getRawQuery() == null ? "" : "?" + base.getRawQuery();
    if (asItIs) {
      return URI.create(origin + (base.getRawPath().isEmpty() ? "/" : base.getRawPath()) + query);
    }
    String path = base.getRawPath().replaceFirst("/+$", "");
    return URI.create(origin + (path.endsWith(HTTP_PATH) ? path : path + HTTP_PATH) + query);
  }

  private static Protocol protocol(Given given) {
    return switch (given.word()) {
      case "http/protobuf", "http" -> Protocol.HTTP;
      case "grpc" -> Protocol.GRPC;
      default -> throw given.refusal("http/protobuf or grpc");
    };
  }

  private static boolean gzip(Given given) {
    return switch (given.word()) {
      case "gzip" -> true;
      case "none" -> false;
      default -> throw given.refusal("gzip or none");
    };
  }

  /** OpenTelemetry's bare number is milliseconds, and its 0 is no limit: here, the longest. */
  private static Duration timeout(Given given) {
    String text = given.value().matches("\\d+") ? given.value() + "ms" : given.value();
    Duration timeout =
        Settings.empty().with(given.name(), text).duration(given.name(), MAX_TIMEOUT);
    if (timeout.isZero()) {
      return MAX_TIMEOUT;
    }
    if (timeout.toMillis() < 1 || timeout.compareTo(MAX_TIMEOUT) > 0) {
      throw given.refusal("1ms to 1h");
    }
    return timeout;
  }

  private static Path file(Given given) {
    // Not quoted in the error: a key pasted in place of its path would end up in the status.
    if (given.value().contains("-----")) {
      throw new IllegalArgumentException(given.name() + " holds PEM text; give the file's path");
    }
    Path file = Path.of(given.value());
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw given.refusal("the path of a readable PEM file");
    }
    return file;
  }
}
