/** Runs the HTML pages in a browser: to time them, and to take the docs' pictures. */
@NullMarked
package io.stackweave.benchmarks.pages;

import org.jspecify.annotations.NullMarked;
