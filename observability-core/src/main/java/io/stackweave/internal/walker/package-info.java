/**
 * Turns a sample's registers and stack copy into physical frames. Start at {@link
 * io.stackweave.internal.walker.SampleWalker}.
 */
@NullMarked
package io.stackweave.internal.walker;

import org.jspecify.annotations.NullMarked;
