/** Where requests wait: single long waits, executors' queues, and slow traces. */
@NullMarked
package io.stackweave.internal.output.waits;

import org.jspecify.annotations.NullMarked;
