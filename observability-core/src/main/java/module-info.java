/**
 * Thread dumps and profiles with Java and native frames in one stack. The name is the one that the
 * jar's file name gave it before it had a descriptor, which programs may already require.
 */
@SuppressWarnings("module") // The modules that share the bridge are built after this one.
module stackweave.observability.core {
  requires com.github.benmanes.caffeine;
  requires com.sun.jna;
  requires java.management;
  requires org.tukaani.xz;
  requires static aircompressor;
  requires static jdk.management;
  requires static org.jspecify;

  exports io.stackweave;
  exports io.stackweave.otf2;
  exports io.stackweave.walker;
  exports io.stackweave.internal.bridge to
      stackweave.jmx.bridge,
      stackweave.otel.exporter,
      stackweave.spring.boot.starter;

  opens io.stackweave.internal.probe to
      com.sun.jna;
}
