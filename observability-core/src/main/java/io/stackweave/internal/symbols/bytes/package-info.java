/**
 * Random access to files, arrays and compressed data, a little at a time and always within bounds.
 */
@NullMarked
package io.stackweave.internal.symbols.bytes;

import org.jspecify.annotations.NullMarked;
