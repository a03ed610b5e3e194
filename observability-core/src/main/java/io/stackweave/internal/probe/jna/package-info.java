/** All use of JNA, so that it can be given a module of its own. */
@NullMarked
package io.stackweave.internal.probe.jna;

import org.jspecify.annotations.NullMarked;
