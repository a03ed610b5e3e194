/** OTF2 archives. */
@NullMarked
package io.stackweave.agent.internal.input.otf2;

import org.jspecify.annotations.NullMarked;
