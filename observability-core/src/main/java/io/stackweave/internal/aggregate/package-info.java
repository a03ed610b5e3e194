/**
 * Gathers walked stacks into a recording, in bounded memory. It does not know where they come from.
 */
@NullMarked
package io.stackweave.internal.aggregate;

import org.jspecify.annotations.NullMarked;
