/** What a snapshot's frames refer to: the values of variables, and the members of pools. */
@NullMarked
package io.stackweave.internal.values;

import org.jspecify.annotations.NullMarked;
