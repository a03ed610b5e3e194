/** A traced web service whose time goes into native code. */
@NullMarked
package io.stackweave.examples.spring;

import org.jspecify.annotations.NullMarked;
