/** What is particular to x86-64: registers, instructions, and the layout of HotSpot's frames. */
@NullMarked
package io.stackweave.internal.x86;

import org.jspecify.annotations.NullMarked;
