/** The grammar of options that people type. */
@NullMarked
package io.stackweave.internal.options;

import org.jspecify.annotations.NullMarked;
