package io.stackweave.internal.values.text;

import io.stackweave.internal.definitions.Values;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.values.frames.HeapLook;
import io.stackweave.internal.values.frames.JavaFrame;
import io.stackweave.internal.values.frames.Variable;
import io.stackweave.internal.values.frames.Variable.Unknown;
import io.stackweave.internal.values.text.ReadFrame.Named;
import io.stackweave.internal.values.text.Shown.Secret;
import io.stackweave.internal.values.text.Shown.Word;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gathers the values of one snapshot's threads, in bounded memory. */
public final class ValueReader {
  /** Of a stack's Java frames, the innermost and the outermost have values. */
  private static final int INNER_FRAMES = 400, OUTER_FRAMES = 100;

  /** For a frame's place in a thread; for what is read of a variable, and then for its text. */
  private static final int FRAME_BYTES = 64, VARIABLE_BYTES = 300;

  private static final Map<Unknown, Word> UNKNOWN =
      Stream.of(Unknown.values())
          .collect(Collectors.toUnmodifiableMap(why -> why, why -> new Word(why.describe())));

  private final HeapLook look;
  private final ObjectReader objects;
  private final long limitBytes;
  private final Map<Long, List<ReadFrame>> threads = new HashMap<>();
  private final Map<String, Boolean> secretNames = new HashMap<>();
  private final Masks masks = new Masks();

  /** The threads of a pool have many frames with the very same values, which are kept once. */
  private final Map<ReadFrame, ReadFrame> distinct = new HashMap<>();

  private final IdentityHashMap<ReadFrame, Values.Scope> written = new IdentityHashMap<>();
  private long bytes;
  private long threadsLeftOut;
  private boolean hasDeepStack;

  public ValueReader(HeapLook look, long limitBytes) {
    this.look = look;
    this.limitBytes = limitBytes;
    objects = new ObjectReader(look);
  }

  /**
   * Replaces what it has of a thread. Returns false if its objects could not be followed.
   *
   * @param copiedIn the stretch in which its stack was copied
   */
  public boolean see(long thread, List<JavaFrame> frames, long copiedIn, BooleanSupplier still) {
    threads.remove(thread);
    if (frames.isEmpty()) {
      return true;
    }
    if (bytes + Character.BYTES * objects.characters() > limitBytes) {
      threadsLeftOut++;
      return true;
    }
    List<ReadFrame> read =
        look.read(
            () -> {
              BooleanSupplier valid = () -> look.isIn(copiedIn) || still.getAsBoolean();
              List<ReadFrame> all = valid.getAsBoolean() ? read(frames, copiedIn, true) : null;
              return valid.getAsBoolean() ? all : null;
            });
    List<ReadFrame> kept = read == null ? read(frames, copiedIn, false) : read;
    kept.replaceAll(this::shared);
    threads.put(thread, kept);
    return read != null;
  }

  /** Ends the gathering. */
  public void finish(Consumer<String> notes) {
    distinct.keySet().forEach(frame -> frame.learnInto(masks));
    if (hasDeepStack) {
      notes.accept(
          "Of a very deep stack, only the innermost %d and the outermost %d frames have values."
              .formatted(INNER_FRAMES, OUTER_FRAMES));
    }
    if (threadsLeftOut > 0) {
      notes.accept(
          "There was no room for the values of "
              + threadsLeftOut
              + " threads. Ask for fewer threads by name, or raise memory-limit.");
    }
  }

  /** After {@link #finish}. */
  public Values of(long thread) {
    List<Values.Scope> scopes = new ArrayList<>();
    for (ReadFrame frame : threads.getOrDefault(thread, List.of())) {
      scopes.add(written.computeIfAbsent(frame, first -> first.write(masks)));
    }
    return new Values(scopes);
  }

  private ReadFrame shared(ReadFrame frame) {
    ReadFrame known = distinct.putIfAbsent(frame, frame);
    bytes += FRAME_BYTES + (known == null ? (long) VARIABLE_BYTES * frame.variables().size() : 0);
    return known == null ? frame : known;
  }

  private List<ReadFrame> read(List<JavaFrame> frames, long copiedIn, boolean follows) {
    List<ReadFrame> read = new ArrayList<>(frames.size());
    for (JavaFrame frame : frames) {
      boolean leftOut = read.size() >= INNER_FRAMES && read.size() < frames.size() - OUTER_FRAMES;
      hasDeepStack |= leftOut;
      read.add(new ReadFrame(frame.method(), leftOut ? List.of() : read(frame, copiedIn, follows)));
    }
    return read;
  }

  private List<Named> read(JavaFrame frame, long copiedIn, boolean follows) {
    if (frame.unknown() != null) {
      return List.of(new Named("variables", wordFor(frame.unknown())));
    }
    List<Named> read = new ArrayList<>(frame.variables().size());
    boolean keyed = false;
    for (Variable variable : frame.variables()) {
      if (variable.local().inSource()) {
        String name = variable.local().name();
        Shown value;
        try {
          value = valueOf(variable, copiedIn, follows);
        } catch (Unreadable inDoubt) {
          value = wordFor(Unknown.MAY_HAVE_MOVED);
        }
        boolean secret = isSecret(name, frame.method()) || (keyed && name.startsWith("val"));
        keyed |= ObjectReader.keysSecret(name, value);
        read.add(new Named(name, secret ? new Secret(value, true) : value));
      }
    }
    return read;
  }

  private Shown valueOf(Variable variable, long copiedIn, boolean follows) {
    if (variable.unknown() != null) {
      return wordFor(variable.unknown());
    }
    if (!variable.local().isReference()) {
      return new Word(Literals.primitive(variable.local().type(), variable.bits()));
    }
    if (variable.isPointer() && !follows) {
      throw new Unreadable();
    }
    return variable.isPointer() ? objects.read(look.objectOf(variable, copiedIn)) : Shown.NULL;
  }

  private static Word wordFor(Unknown why) {
    return Objects.requireNonNull(UNKNOWN.get(why));
  }

  /** An argument that has no name of its own goes by its method's. */
  private boolean isSecret(String name, String method) {
    boolean unnamed = name.length() > 3 && name.startsWith("arg") && name.charAt(3) <= '9';
    return secretNames.computeIfAbsent(
        unnamed ? method.substring(method.lastIndexOf('.') + 1) : name, SecretNames::isSecret);
  }
}
