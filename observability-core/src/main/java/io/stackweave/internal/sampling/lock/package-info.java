/** The polls of a lock profile: who waits, who holds, and under which stacks that time goes. */
@NullMarked
package io.stackweave.internal.sampling.lock;

import org.jspecify.annotations.NullMarked;
