/** Services that work as they should. */
@NullMarked
package shop.front;

import org.jspecify.annotations.NullMarked;
