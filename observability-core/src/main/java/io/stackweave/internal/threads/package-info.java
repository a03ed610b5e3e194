/** What blocked threads wait for: locks and their owners, system calls, files and sockets. */
@NullMarked
package io.stackweave.internal.threads;

import org.jspecify.annotations.NullMarked;
