/** The last step in the build of the agent's jar, and no part of it. */
@NullMarked
package io.stackweave.linker;

import org.jspecify.annotations.NullMarked;
