/** The Unix-domain socket between the command line and the agent. */
@NullMarked
package io.stackweave.agent.internal.control;

import org.jspecify.annotations.NullMarked;
