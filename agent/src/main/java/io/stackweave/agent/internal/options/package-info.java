/** Reads the options of the agent, which the command line takes too. */
@NullMarked
package io.stackweave.agent.internal.options;

import org.jspecify.annotations.NullMarked;
