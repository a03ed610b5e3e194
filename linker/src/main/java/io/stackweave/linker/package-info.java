/**
 * The last step in the build of the core's jar and the agent's, and no part of either. It does
 * ahead of time what every JVM that loads them would otherwise do, cold, in the application's time.
 */
@NullMarked
package io.stackweave.linker;

import org.jspecify.annotations.NullMarked;
