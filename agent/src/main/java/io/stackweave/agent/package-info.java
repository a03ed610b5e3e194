/** All that the application's class loader sees of the agent: the way into a loader of its own. */
@NullMarked
package io.stackweave.agent;

import org.jspecify.annotations.NullMarked;
