/**
 * Reads what convert and diff are given. {@link io.stackweave.agent.internal.input.Inputs} lists
 * the kinds.
 */
@NullMarked
package io.stackweave.agent.internal.input;

import org.jspecify.annotations.NullMarked;
