/** What the rest needs to know of a processor. Each processor has a package below this one. */
@NullMarked
package io.stackweave.internal.arch;

import org.jspecify.annotations.NullMarked;
