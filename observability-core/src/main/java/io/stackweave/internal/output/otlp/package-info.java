/** The OpenTelemetry profiles signal, in the layout of opentelemetry-proto 1.10 and 1.11. */
@NullMarked
package io.stackweave.internal.output.otlp;

import org.jspecify.annotations.NullMarked;
