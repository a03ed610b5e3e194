/** The command line, {@code java -jar stackweave-agent.jar}. */
@NullMarked
package io.stackweave.agent.internal.cli;

import org.jspecify.annotations.NullMarked;
