/** The HTML pages: each is one file that holds its data, style and script, and loads nothing. */
@NullMarked
package io.stackweave.internal.output.html;

import org.jspecify.annotations.NullMarked;
