package io.stackweave.otel.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.stackweave.Settings;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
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

  @ParameterizedTest
  @CsvSource({
    "http://store:4040/custom/, http://store:4040/custom/",
    "http://store:4040, http://store:4040/",
    "https://store/in?key=1, https://store/in?key=1"
  })
  void theSignalsOwnEndpointIsUsedAsItIs(String endpoint, String expected) {
    variables.put(OTLP + "PROFILES_ENDPOINT", endpoint);

    assertThat(read(Settings.empty()).destination().url()).hasToString(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "endpoint, http://a/v1development/profiles, http://b/v1development/profiles",
    "protocol, grpc, http/protobuf",
    "headers, a=1, b=2",
    "compression, none, gzip",
    "timeout, 1500, 2500",
    "certificate, pom.xml, ../pom.xml",
    "client-certificate, pom.xml, ../pom.xml",
    "client-key, pom.xml, ../pom.xml"
  })
  void theSignalsVariableWorksAloneAndRanksBetweenTheOthers(
      String option, String one, String other) {
    String name = option.toUpperCase(Locale.ROOT).replace('-', '_');
    if (option.startsWith("client")) {
      variables.put(OTLP + "CLIENT_CERTIFICATE", "../LICENSE");
      variables.put(OTLP + "CLIENT_KEY", "../LICENSE");
    }
    List<Object> withOne = options(Settings.empty().with("export." + option, one));
    List<Object> withOther = options(Settings.empty().with("export." + option, other));
    assertThat(withOne).isNotEqualTo(withOther);

    variables.remove(OTLP + name);
    variables.put(OTLP + "PROFILES_" + name, one);
    assertThat(options(Settings.empty())).as("alone").isEqualTo(withOne);

    variables.put(OTLP + name, other);
    assertThat(options(Settings.empty())).as("over the general one").isEqualTo(withOne);
    assertThat(options(Settings.empty().with("export." + option, other))).isEqualTo(withOther);
  }

  @Test
  void adviceNamesWhatWouldTakeEffect() {
    variables.put(OTLP + "PROFILES_HEADERS", "a=1");
    Sources sources = read(Settings.empty().spelledWith("stackweave.")).destination().sources();

    assertThat(sources.advice("headers")).startsWith(OTLP + "PROFILES_HEADERS");
    assertThat(sources.advice("timeout")).isEqualTo(OTLP + "TIMEOUT or stackweave.export.timeout");
  }

  private List<Object> options(Settings settings) {
    Destination it = read(settings).destination();
    return Arrays.asList(
        it.url(),
        it.protocol(),
        it.headers().toString(),
        it.gzip(),
        it.timeout(),
        it.certificate(),
        it.clientCertificate(),
        it.clientKey());
  }

  private ExportSettings read(Settings settings) {
    return ExportSettings.read(settings, new OtelVariables(variables::get));
  }
}
