/** Takes the captures that name a JVM's trouble, and puts the causes before their symptoms. */
@NullMarked
package io.stackweave.internal.diagnosis;

import org.jspecify.annotations.NullMarked;
