/** Accounts for every resident byte of a JVM, and changes nothing in it. */
@NullMarked
package io.stackweave.internal.resident;

import org.jspecify.annotations.NullMarked;
