/** Rules for a JVM that uses much CPU, or gets too little. */
@NullMarked
package io.stackweave.internal.diagnosis.rules.cpu;

import org.jspecify.annotations.NullMarked;
