/**
 * Reads OTF2 archives: Stackweave's own back into captures, and any tool's global definitions
 * through callbacks. Start at {@link io.stackweave.otf2.Otf2Archive}.
 */
@NullMarked
package io.stackweave.otf2;

import org.jspecify.annotations.NullMarked;
