/** The collapsed, JSON and table formats, and the sums that they share with the HTML pages. */
@NullMarked
package io.stackweave.internal.output.text;

import org.jspecify.annotations.NullMarked;
