/** What is particular to x86-64: registers, instructions, and the layout of HotSpot's frames. */
@NullMarked
package io.stackweave.internal.arch.x86_64;

import org.jspecify.annotations.NullMarked;
