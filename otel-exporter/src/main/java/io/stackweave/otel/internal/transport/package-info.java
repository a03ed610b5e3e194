/** One attempt to send one request, through the SDK's senders, and what its answer means. */
@NullMarked
package io.stackweave.otel.internal.transport;

import org.jspecify.annotations.NullMarked;
