/**
 * Sends captures to an OpenTelemetry collector, and links their samples to the application's spans.
 */
@NullMarked
package io.stackweave.otel;

import org.jspecify.annotations.NullMarked;
