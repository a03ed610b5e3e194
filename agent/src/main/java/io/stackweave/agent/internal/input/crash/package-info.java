/** The log that a JVM writes when it crashes. */
@NullMarked
package io.stackweave.agent.internal.input.crash;

import org.jspecify.annotations.NullMarked;
