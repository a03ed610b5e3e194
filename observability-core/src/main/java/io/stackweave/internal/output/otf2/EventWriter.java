package io.stackweave.internal.output.otf2;

import java.io.IOException;

/** Turns one location's samples into events. */
interface EventWriter {
  void write(int location, ChunkWriter out) throws IOException;
}
