/**
 * The only code that touches the application's own OpenTelemetry API. The build leaves it
 * unrelocated.
 */
@NullMarked
package io.stackweave.otel.internal.spans;

import org.jspecify.annotations.NullMarked;
