/** Another process, through /proc and ptrace. */
@NullMarked
package io.stackweave.internal.outside.process;

import org.jspecify.annotations.NullMarked;
