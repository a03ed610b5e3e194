/** Services that customers call. Most have a planted fault, which no name here gives away. */
@NullMarked
package shop.sales;

import org.jspecify.annotations.NullMarked;
