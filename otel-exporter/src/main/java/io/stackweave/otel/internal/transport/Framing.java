package io.stackweave.otel.internal.transport;

import io.stackweave.otel.internal.config.Destination;
import io.stackweave.otel.internal.config.Protocol;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import okhttp3.MediaType;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okio.Buffer;

/** How a message lies in a request and in a reply, under each protocol. */
final class Framing {
  private static final int MAX_REPLY_BYTES = 256 << 10;

  /** Whether the message is compressed, in one byte, and its length, in four. */
  private static final int GRPC_PREFIX = 5;

  private Framing() {}

  static Request request(Destination to, byte[] message) throws IOException {
    Request.Builder request = new Request.Builder().url(to.url().toString());
    to.headers().forEach(request::addHeader);
    boolean grpc = to.protocol() == Protocol.GRPC;
    Buffer body = new Buffer();
    if (to.gzip()) {
      request.header(grpc ? "grpc-encoding" : "Content-Encoding", "gzip");
      try (OutputStream packer = new GZIPOutputStream(body.outputStream(), 8192)) {
        packer.write(message);
      }
    } else {
      body.write(message);
    }
    if (grpc) {
      request.header("te", "trailers").header("grpc-accept-encoding", "identity,gzip");
      Buffer framed = new Buffer().writeByte(to.gzip() ? 1 : 0).writeInt((int) body.size());
      framed.writeAll(body);
      body = framed;
    }
    MediaType type = MediaType.get(grpc ? "application/grpc" : "application/x-protobuf");
    return request.post(RequestBody.create(body.readByteString(), type)).build();
  }

  /** As much of the body as is worth reading. The status holds even if the rest is cut off. */
  static byte[] body(Response response) {
    try {
      return response.body().byteStream().readNBytes(MAX_REPLY_BYTES);
    } catch (IOException cut) {
      return new byte[0];
    }
  }

  static byte[] grpcMessage(byte[] body) throws IOException {
    if (body.length <= GRPC_PREFIX) {
      return new byte[0];
    }
    byte[] message = Arrays.copyOfRange(body, GRPC_PREFIX, body.length);
    if (body[0] == 0) {
      return message;
    }
    try (InputStream unpacked = new GZIPInputStream(new ByteArrayInputStream(message))) {
      return unpacked.readNBytes(MAX_REPLY_BYTES);
    }
  }
}
