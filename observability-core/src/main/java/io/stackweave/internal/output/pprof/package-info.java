/** The gzipped profile.proto that pprof reads. */
@NullMarked
package io.stackweave.internal.output.pprof;

import org.jspecify.annotations.NullMarked;
