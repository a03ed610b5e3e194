/** Gets span links installed before the application first uses OpenTelemetry's Context. */
@NullMarked
package io.stackweave.agent.spans;

import org.jspecify.annotations.NullMarked;
