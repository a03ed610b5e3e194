/** Services of the depot. Their planted faults are those of the held-out incidents. */
@NullMarked
package shop.depot;

import org.jspecify.annotations.NullMarked;
