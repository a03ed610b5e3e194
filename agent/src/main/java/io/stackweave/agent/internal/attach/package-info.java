/** Loads the agent into a running JVM, after looking whether that JVM can bear it. */
@NullMarked
package io.stackweave.agent.internal.attach;

import org.jspecify.annotations.NullMarked;
