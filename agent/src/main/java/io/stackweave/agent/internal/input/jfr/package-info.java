/** What the events in a JFR file mean, as the JDK, async-profiler and Stackweave write them. */
@NullMarked
package io.stackweave.agent.internal.input.jfr;

import org.jspecify.annotations.NullMarked;
