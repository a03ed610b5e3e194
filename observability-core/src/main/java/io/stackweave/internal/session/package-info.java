/** The life of a capture, from its start to its end or failure, and the engine that runs them. */
@NullMarked
package io.stackweave.internal.session;

import org.jspecify.annotations.NullMarked;
