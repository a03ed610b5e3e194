/**
 * What OTLP and pprof share. Encoded by hand, so that no protobuf library can clash with the
 * host's.
 */
@NullMarked
package io.stackweave.internal.output.protobuf;

import org.jspecify.annotations.NullMarked;
