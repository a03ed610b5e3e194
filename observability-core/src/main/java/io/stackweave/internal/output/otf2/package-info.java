/** OTF2's bytes, and how a recording maps to its definitions and events. */
@NullMarked
package io.stackweave.internal.output.otf2;

import org.jspecify.annotations.NullMarked;
