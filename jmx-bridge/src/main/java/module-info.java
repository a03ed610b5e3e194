/** Stackweave's MBeans, meters and triggers. */
// The starter is built after this module, and Micrometer has only an automatic name.
@SuppressWarnings({"module", "requires-transitive-automatic"})
module stackweave.jmx.bridge {
  requires com.github.benmanes.caffeine;
  requires java.management;
  requires transitive micrometer.core;
  requires transitive stackweave.observability.core;
  requires static org.jspecify;

  exports io.stackweave.jmx;
  exports io.stackweave.jmx.internal.beans to
      stackweave.spring.boot.starter;

  // JMX calls an MBean from a class that is in no named module.
  opens io.stackweave.jmx.internal.beans;
}
