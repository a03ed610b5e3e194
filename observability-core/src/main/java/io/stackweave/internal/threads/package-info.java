/** What the kernel tells of threads: their states, system calls, files and sockets. */
@NullMarked
package io.stackweave.internal.threads;

import org.jspecify.annotations.NullMarked;
