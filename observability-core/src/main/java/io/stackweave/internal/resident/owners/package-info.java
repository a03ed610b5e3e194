/** One class for each owner of memory, which finds the addresses that are its own. */
@NullMarked
package io.stackweave.internal.resident.owners;

import org.jspecify.annotations.NullMarked;
