/**
 * Flight Recorder's file format. It is encoded here, since the JDK can write only its own
 * recordings, and Mission Control's writer holds the whole file in the heap.
 */
@NullMarked
package io.stackweave.internal.output.jfr;

import org.jspecify.annotations.NullMarked;
