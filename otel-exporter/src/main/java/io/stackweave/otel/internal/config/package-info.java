/** The exporter's settings and resource, from Stackweave's settings and the OTEL_* variables. */
@NullMarked
package io.stackweave.otel.internal.config;

import org.jspecify.annotations.NullMarked;
