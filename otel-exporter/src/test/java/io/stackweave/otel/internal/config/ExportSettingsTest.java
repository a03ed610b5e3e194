package io.stackweave.otel.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.stackweave.Settings;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExportSettingsTest {
  private static final String OTLP = "OTEL_EXPORTER_OTLP_";

  private final Map<String, String> variables =
      new HashMap<>(Map.of(OTLP + "ENDPOINT", "http://localhost:4318"));

  @ParameterizedTest
  @CsvSource({
    "http://localhost:4318, '', http://localhost:4318/v1development/profiles (http/protobuf)",
    "' HTTPS://otel_1/a//\n', '', https://otel_1/a/v1development/profiles (http/protobuf)",
    "http://[::1]/v1development/profiles?key=s3cret, '', http://[::1]/v1development/profiles"
        + " (http/protobuf)",
    "http://otel_1:4317, '', http://otel_1:4317 (grpc)",
    "http://localhost:9/, ' GRPC\r\n', http://localhost:9 (grpc)",
    "http://localhost:4317, HTTP/Protobuf, http://localhost:4317/v1development/profiles"
        + " (http/protobuf)"
  })
  void endpointsAsPeopleTypeThem(String endpoint, String protocol, String expected) {
    variables.put(OTLP + "ENDPOINT", endpoint);
    variables.put(OTLP + "PROTOCOL", protocol);

    assertThat(read(Settings.empty()).destination()).hasToString(expected);
  }

  @Test
  void aSettingOverridesItsVariable() {
    variables.putAll(
        Map.of(
            OTLP + "TIMEOUT", "2500", OTLP + "COMPRESSION", "gzip", "OTEL_SDK_DISABLED", "TRUE"));
    Destination destination =
        read(Settings.empty().with(Map.of("export.compression", "None", "export.enabled", "on")))
            .destination();

    assertThat(destination.gzip()).isFalse();
    assertThat(destination.timeout()).isEqualTo(Duration.ofMillis(2500));
  }

  @ParameterizedTest
  @CsvSource({
    "OTEL_SDK_DISABLED, True, export.enabled=true",
    "OTEL_RESOURCE_ATTRIBUTES, team, key=value",
    "ENDPOINT, ' ', no endpoint is set",
    "ENDPOINT, localhost:4318, such as http://localhost:4318",
    "ENDPOINT, http://a b/?s3cret, is not a URL",
    "ENDPOINT, http://localhost:99999, port",
    "ENDPOINT, https://me:s3cret@localhost, OTEL_EXPORTER_OTLP_HEADERS",
    "PROTOCOL, http/json, http/protobuf or grpc",
    "COMPRESSION, zstd, gzip or none",
    "TIMEOUT, soon, 500ms",
    "TIMEOUT, 2h, 1ms to 1h",
    "HEADERS, Authorization: s3cret, key=value",
    "HEADERS, Authorization: Basic s3cret==, forbids",
    "HEADERS, a=s3cret%0Ab, forbids",
    "HEADERS, a=s3cret%s3cret, %25",
    "CERTIFICATE, /no/such.pem, readable PEM file",
    "CLIENT_KEY, -----BEGIN PRIVATE KEY----- s3cret, the file's path",
    "CLIENT_KEY, pom.xml, give both"
  })
  void aBadValueGetsItsCureAndNoSecretIsRepeated(String name, String value, String cure) {
    variables.put(name.startsWith("OTEL") ? name : OTLP + name, value);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> read(Settings.empty()))
        .withMessageContaining(cure)
        .withMessageNotContaining("s3cret")
        .withNoCause();
  }

  private ExportSettings read(Settings settings) {
    return ExportSettings.read(settings, new OtelVariables(variables::get));
  }
}
