package io.stackweave.internal.output.otf2;

import static io.stackweave.internal.output.otf2.Fields.c32;
import static io.stackweave.otf2.AttributeValue.STRING;
import static io.stackweave.otf2.AttributeValue.UINT32;
import static io.stackweave.otf2.GlobalDefinition.UNDEFINED;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Encodes definitions, and defines each string ahead of the record that first uses it. */
final class DefinitionEncoder {
  /** How many definitions of a kind are kept in mind. One that was forgotten is defined again. */
  static final int REMEMBERED = 8_192;

  private final ChunkWriter out;
  private final Map<String, Integer> strings = new HashMap<>();
  private final Fields payload = new Fields();
  private final Fields stringPayload = new Fields();
  private final Fields record = new Fields();
  private final byte[] pair = new byte[64];
  private int nextString;

  DefinitionEncoder(ChunkWriter out) {
    this.out = out;
  }

  /** Starts a record's fields. {@link #string} may be called while they are filled in. */
  Fields fields() {
    return payload.clear();
  }

  void define(int kind, Fields fields) throws IOException {
    out.definition(record.clear().record(kind, fields));
  }

  /**
   * Defines a calling context with the one property that each has, its frame. Most of an archive is
   * these two records, so they are laid out in place.
   */
  void context(int id, int region, int source, int parent, int frameName, int frame)
      throws IOException {
    int end = c32(pair, c32(pair, c32(pair, c32(pair, 2, id), region), source), parent);
    pair[0] = Otf2.CALLING_CONTEXT;
    pair[1] = (byte) (end - 2);
    int second = end;
    end = c32(pair, c32(pair, second + 2, id), frameName);
    pair[end] = UINT32;
    end = c32(pair, end + 1, frame);
    pair[second] = Otf2.CALLING_CONTEXT_PROPERTY;
    pair[second + 1] = (byte) (end - second - 2);
    out.definitions(pair, end, 2);
  }

  int string(String text) throws IOException {
    Integer known = strings.get(text);
    if (known != null) {
      return known;
    }
    int id = nextString;
    for (String piece : StringCodec.encode(text)) {
      define(Otf2.STRING, stringPayload.clear().c32(nextString++).string(piece));
    }
    if (strings.size() == REMEMBERED) {
      strings.clear();
    }
    strings.put(text, id);
    return id;
  }

  /** For adding properties of one kind to one definition. */
  Properties properties(int kind, int owner) {
    return new Properties(kind, owner);
  }

  final class Properties {
    private final int kind;
    private final int owner;

    private Properties(int kind, int owner) {
      this.kind = kind;
      this.owner = owner;
    }

    void put(String name, String text) throws IOException {
      put(name, STRING, string(text));
    }

    void put(String name, int type, long bits) throws IOException {
      Fields fields = fields().c32(owner).c32(string(name));
      if (kind != Otf2.CALLING_CONTEXT_PROPERTY) {
        fields.c32(type == STRING ? (int) bits : UNDEFINED); // All that OTF2 1.x reads.
      }
      define(kind, fields.value(type, bits));
    }

    void putUnless(long usual, String name, int type, long bits) throws IOException {
      if (bits != usual) {
        put(name, type, bits);
      }
    }
  }
}
