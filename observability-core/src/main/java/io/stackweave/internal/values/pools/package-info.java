/** The pools that threads wait for, and who has borrowed their members. */
@NullMarked
package io.stackweave.internal.values.pools;

import org.jspecify.annotations.NullMarked;
