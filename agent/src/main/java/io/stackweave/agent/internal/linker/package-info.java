/**
 * The last step of the agent jar's build, and no part of the jar. It does ahead of time what every
 * JVM that loads the agent would otherwise do, cold, in the application's time.
 */
@NullMarked
package io.stackweave.agent.internal.linker;

import org.jspecify.annotations.NullMarked;
