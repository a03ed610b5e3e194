/** Values as text, with secrets masked. */
@NullMarked
package io.stackweave.internal.values.text;

import org.jspecify.annotations.NullMarked;
