/** Collapsed stacks. */
@NullMarked
package io.stackweave.agent.internal.input.collapsed;

import org.jspecify.annotations.NullMarked;
