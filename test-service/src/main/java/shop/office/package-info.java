/** Services of the back office. Most have a planted fault, which no name here gives away. */
@NullMarked
package shop.office;

import org.jspecify.annotations.NullMarked;
