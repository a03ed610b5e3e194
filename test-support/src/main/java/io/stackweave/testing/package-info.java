/** Child JVMs and outside oracles, for tests. */
@NullMarked
package io.stackweave.testing;

import org.jspecify.annotations.NullMarked;
