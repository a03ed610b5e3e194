/** A shop whose routes each do one kind of work in a known method, and count it. */
@NullMarked
package shop;

import org.jspecify.annotations.NullMarked;
