package io.stackweave.agent.internal.input.jfr.parser;

import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Where each constant of a chunk lies. Only those that are asked for are decoded. */
final class Constants {
  private final Chunk chunk;
  private final @Nullable LongMap[] pools;

  Constants(Chunk chunk, Collection<Integer> checkpoints) {
    this.chunk = chunk;
    pools = new LongMap[chunk.metadata.types.size()];
    for (int checkpoint : checkpoints) {
      try {
        index(chunk.cursor(checkpoint));
      } catch (IndexOutOfBoundsException damaged) {
        chunk.damagedRecords.add(checkpoint);
      }
    }
  }

  boolean has(Type type) {
    return type.id != Type.NONE.id && pools[type.index] != null;
  }

  @Nullable Values find(Type type, long key) {
    int at = offset(type, key);
    if (at < 0) {
      return null;
    }
    Values constant = new Values(chunk, type);
    chunk.cursor(at).fields(type, constant.values);
    return constant;
  }

  String text(long key) {
    int at = offset(chunk.metadata.type("java.lang.String"), key);
    return at < 0 ? "" : chunk.cursor(at).text(again -> "");
  }

  private int offset(Type type, long key) {
    LongMap pool = has(type) ? pools[type.index] : null;
    return pool == null ? -1 : (int) pool.get(key, -1);
  }

  private void index(Cursor in) {
    int end = in.recordEnd();
    // The record's type, start and duration, the way back to the one before, and its flags.
    for (int i = 0; i < 4; i++) {
      in.number();
    }
    in.at++;
    for (int left = in.count(); left > 0; left--) {
      Type type = chunk.metadata.type(in.number());
      for (int count = in.count(); count > 0; count--) {
        long key = in.number();
        int at = in.at;
        in.skip(type, 0);
        in.require(in.at <= end && type.id != Type.NONE.id);
        LongMap pool = pools[type.index];
        if (pool == null) {
          pool = new LongMap();
          pools[type.index] = pool;
        }
        pool.put(key, at);
      }
    }
  }
}
