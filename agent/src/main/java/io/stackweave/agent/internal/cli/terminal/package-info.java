/** The user's terminal: a progress bar, and Ctrl-C. */
@NullMarked
package io.stackweave.agent.internal.cli.terminal;

import org.jspecify.annotations.NullMarked;
