package io.stackweave.otel;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Any;
import com.google.protobuf.Duration;
import com.google.rpc.RetryInfo;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.StatusProto;
import io.opentelemetry.proto.collector.profiles.v1development.ExportProfilesPartialSuccess;
import io.opentelemetry.proto.collector.profiles.v1development.ExportProfilesServiceRequest;
import io.opentelemetry.proto.collector.profiles.v1development.ExportProfilesServiceResponse;
import io.opentelemetry.proto.collector.profiles.v1development.ProfilesServiceGrpc;
import io.stackweave.Event;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every gRPC status, from a grpc-java server that fails the first call and accepts the second. */
class GrpcRepliesIT {
  private static final List<String> RETRYABLE =
      List.of(
          "CANCELLED", "DEADLINE_EXCEEDED", "ABORTED", "OUT_OF_RANGE", "UNAVAILABLE", "DATA_LOSS");

  private final List<Instant> calls = new CopyOnWriteArrayList<>();
  private volatile String token;

  @ParameterizedTest
  @EnumSource(value = Status.Code.class, names = "OK", mode = EnumSource.Mode.EXCLUDE)
  void onlyWhatOtlpCallsRetryableIsRetried(Status.Code code) throws IOException {
    ProfileExporter exporter =
        send(call -> call.close(code.toStatus().withDescription("bad s3cret"), new Metadata()));

    boolean retryable = RETRYABLE.contains(code.name());
    assertThat(calls).hasSize(retryable ? 2 : 1);
    assertThat(exporter.sent()).isEqualTo(retryable ? 1 : 0);
    assertThat(exporter.dropped()).isEqualTo(retryable ? 0 : 1);
    assertThat(exporter.lastError()).contains("gRPC " + code + " (bad ***)");
    assertThat(token).isEqualTo("s3cret");
  }

  @ParameterizedTest(name = "headers first: {0}")
  @ValueSource(booleans = {false, true})
  void retryInfoMakesExhaustionRetryableAfterItsDelay(boolean headersFirst) throws IOException {
    RetryInfo delay =
        RetryInfo.newBuilder()
            .setRetryDelay(Duration.newBuilder().setSeconds(1).setNanos(200_000_000))
            .build();
    var failure =
        StatusProto.toStatusException(
            com.google.rpc.Status.newBuilder()
                .setCode(Status.Code.RESOURCE_EXHAUSTED.value())
                .addDetails(Any.pack(delay))
                .build());
    ProfileExporter exporter =
        send(
            call -> {
              if (headersFirst) {
                call.sendHeaders(new Metadata());
              }
              call.close(failure.getStatus(), failure.getTrailers());
            });

    assertThat(exporter.sent()).isOne();
    assertThat(calls.get(1)).isAfter(calls.get(0).plusMillis(1200));
  }

  @Test
  void partialSuccessIsReportedAndNotRetried() throws IOException {
    var partial =
        ExportProfilesPartialSuccess.newBuilder().setRejectedProfiles(1).setErrorMessage("too old");
    ProfileExporter exporter =
        send(
            call ->
                succeed(
                    call,
                    ExportProfilesServiceResponse.newBuilder().setPartialSuccess(partial).build()));

    assertThat(calls).hasSize(1);
    assertThat(exporter.status()).contains("1 dropped", "rejected (too old)");
  }

  private ProfileExporter send(Consumer<ServerCall<?, ExportProfilesServiceResponse>> firstAnswer)
      throws IOException {
    ServerServiceDefinition service =
        ServerServiceDefinition.builder(ProfilesServiceGrpc.SERVICE_NAME)
            .addMethod(
                ProfilesServiceGrpc.getExportMethod(),
                (call, headers) -> {
                  token = headers.get(Metadata.Key.of("api-key", Metadata.ASCII_STRING_MARSHALLER));
                  call.request(1);
                  return new ServerCall.Listener<ExportProfilesServiceRequest>() {
                    @Override
                    public void onHalfClose() {
                      calls.add(Instant.now());
                      if (calls.size() == 1) {
                        firstAnswer.accept(call);
                      } else {
                        succeed(call, ExportProfilesServiceResponse.getDefaultInstance());
                      }
                    }
                  };
                })
            .build();
    Server server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(service)
            .build()
            .start();
    try (ProfileExporter exporter =
        Fixtures.exporter(
            "http://127.0.0.1:" + server.getPort(),
            "protocol",
            "grpc",
            "headers",
            "Api-Key=s3cret")) {
      exporter.export(Fixtures.known(1, Event.CPU));
      Fixtures.awaitEmptyQueue(exporter);
      return exporter;
    } finally {
      server.shutdownNow();
    }
  }

  private static void succeed(
      ServerCall<?, ExportProfilesServiceResponse> call, ExportProfilesServiceResponse response) {
    call.sendHeaders(new Metadata());
    call.sendMessage(response);
    call.close(Status.OK, new Metadata());
  }
}
