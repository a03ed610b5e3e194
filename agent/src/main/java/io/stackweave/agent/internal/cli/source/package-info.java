/** The ways to get a capture of a running JVM, and the choice among them. */
@NullMarked
package io.stackweave.agent.internal.cli.source;

import org.jspecify.annotations.NullMarked;
