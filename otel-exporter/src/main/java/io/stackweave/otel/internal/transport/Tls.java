package io.stackweave.otel.internal.transport;

import io.opentelemetry.exporter.internal.TlsUtil;
import io.stackweave.otel.internal.config.Destination;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** A destination's PEM files, loaded. Both parts are null for plain text. */
record Tls(@Nullable SSLContext context, @Nullable X509TrustManager trust) {
  static Tls load(Destination destination) throws IOException {
    if (!destination.tls()) {
      return new Tls(null, null);
    }
    X509TrustManager trust = trust(destination.certificate());
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(
          keys(destination.clientKey(), destination.clientCertificate()),
          new TrustManager[] {trust},
          null);
      return new Tls(context, trust);
    } catch (GeneralSecurityException e) {
      throw new IOException("This JVM cannot set up TLS: " + e.getMessage(), e);
    }
  }

  private static X509TrustManager trust(@Nullable Path file) throws IOException {
    if (file == null) {
      return TlsUtil.defaultTrustManager();
    }
    String problem =
        "No certificate could be read from " + file + ". Give the CA's certificate as PEM";
    X509TrustManager trust;
    try {
      trust = TlsUtil.trustManager(Files.readAllBytes(file));
    } catch (IOException e) {
      throw new IOException(problem, e);
    }
    if (trust.getAcceptedIssuers().length == 0) {
      throw new IOException(problem);
    }
    return trust;
  }

  private static KeyManager[] keys(@Nullable Path key, @Nullable Path certificate)
      throws IOException {
    if (key == null || certificate == null) {
      return new KeyManager[0];
    }
    try {
      return new KeyManager[] {
        TlsUtil.keyManager(Files.readAllBytes(key), Files.readAllBytes(certificate))
      };
    } catch (IOException | IllegalArgumentException e) {
      throw new IOException(
          "Cannot read the client key "
              + key
              + " with its certificate "
              + certificate
              + ". Give PEM files, and an RSA or EC key as unencrypted PKCS #8"
              + " (openssl pkcs8 -topk8 -nocrypt)",
          e);
    }
  }
}
