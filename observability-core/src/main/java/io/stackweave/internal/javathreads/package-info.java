/** What the target's {@code Thread} objects tell: names, states, waits, and virtual threads. */
@NullMarked
package io.stackweave.internal.javathreads;

import org.jspecify.annotations.NullMarked;
