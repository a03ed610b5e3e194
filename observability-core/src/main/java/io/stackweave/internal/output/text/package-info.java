/** The formats that are plain text: the terminal report, collapsed, JSON and speedscope. */
@NullMarked
package io.stackweave.internal.output.text;

import org.jspecify.annotations.NullMarked;
