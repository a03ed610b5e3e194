/** What happens to a capture once sampling has ended: it is named, kept and announced. */
@NullMarked
package io.stackweave.internal.store;

import org.jspecify.annotations.NullMarked;
