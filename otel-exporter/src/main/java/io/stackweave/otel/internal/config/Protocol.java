package io.stackweave.otel.internal.config;

/** The two ways in which OTLP travels. */
public enum Protocol {
  HTTP("http/protobuf"),
  GRPC("grpc");

  private final String spelling;

  Protocol(String spelling) {
    this.spelling = spelling;
  }

  @Override
  public String toString() {
    return spelling;
  }
}
