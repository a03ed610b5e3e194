/** What is particular to AArch64: registers, instructions, and the layout of HotSpot's frames. */
@NullMarked
package io.stackweave.internal.arch.aarch64;

import org.jspecify.annotations.NullMarked;
