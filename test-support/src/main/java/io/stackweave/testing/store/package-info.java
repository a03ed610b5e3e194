/**
 * A stand-in for Pyroscope, which applies the ingest rules of its version 2.2.1 at their defaults.
 * Each rule names the file in github.com/grafana/pyroscope that it comes from. A module that uses
 * it needs opentelemetry-proto among its tests' dependencies.
 */
@NullMarked
package io.stackweave.testing.store;

import org.jspecify.annotations.NullMarked;
