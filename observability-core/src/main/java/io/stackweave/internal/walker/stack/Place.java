package io.stackweave.internal.walker.stack;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.target.LoadedModule;
import io.stackweave.walker.PhysicalFrame.Kind;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a physical frame was running. Java frames are named at once, while their classes are there.
 * Native ones are named later, since that may read files. Places that read the same are equal.
 */
public final class Place {
  /** By module and address: the order in which naming costs least. */
  public static final Comparator<Place> NAMING_ORDER =
      (one, other) ->
          one.serial != other.serial
              ? Long.compare(one.serial, other.serial)
              : Long.compare(one.address, other.address);

  private static final Map<Gap, Place> GAPS =
      new EnumMap<>(
          Stream.of(Gap.values())
              .collect(
                  Collectors.toMap(
                      Function.identity(),
                      gap -> new Place(Kind.GAP, List.of(Frame.gap(gap.reason())), null, 0, 0))));

  private final Kind kind;
  private final List<Frame> frames;
  private final @Nullable LoadedModule module;
  private final long serial;
  private final long address;
  private final long functionStart;
  private final int hash;

  private Place(
      Kind kind,
      List<Frame> frames,
      @Nullable LoadedModule module,
      long address,
      long functionStart) {
    this.kind = kind;
    this.frames = frames;
    this.module = module;
    serial = module == null ? -1 : module.serial();
    this.address = address;
    this.functionStart = functionStart;
    int mixed = Long.hashCode(address);
    for (Frame frame : frames) {
      mixed = mixed * 31 + frame.hashCode();
    }
    hash = mixed;
  }

  public static Place of(Gap gap) {
    return Objects.requireNonNull(GAPS.get(gap));
  }

  public static Place of(Kind kind, List<Frame> frames) {
    return new Place(kind, frames, null, 0, 0);
  }

  public static Place stub(String name) {
    return of(Kind.STUB, List.of(Frame.stub(name)));
  }

  public static Place inModule(LoadedModule module, long address, long functionStart) {
    return new Place(Kind.NATIVE, List.of(), module, address, functionStart);
  }

  /** Names native code. */
  public interface NativeNames {
    List<Frame> frames(LoadedModule module, long address, long functionStart);

    /** Told of every address, in the order in which they will come, before the first is wanted. */
    default void expect(LoadedModule module, long address, long functionStart) {}

    /** What a reader should know about the answers so far. */
    default List<String> notes() {
      return List.of();
    }
  }

  public Kind kind() {
    return kind;
  }

  public boolean isJava() {
    return !frames.isEmpty() && frames.get(0).kind().isJava();
  }

  /** Whether both are native code of one library. */
  public boolean sharesModuleWith(Place other) {
    return module != null && serial == other.serial;
  }

  /** The gap that it stands for, if it is one. */
  @Nullable Gap gap() {
    for (Map.Entry<Gap, Place> gap : GAPS.entrySet()) {
      if (gap.getValue().equals(this)) {
        return gap.getKey();
      }
    }
    return null;
  }

  public long functionStart() {
    return functionStart;
  }

  /** Says that {@link #frames(NativeNames)} will be called. */
  public void announceTo(NativeNames names) {
    if (module != null) {
      names.expect(module, address, functionStart);
    }
  }

  /** The source frames, innermost first. */
  public List<Frame> frames(NativeNames names) {
    return module == null ? frames : names.frames(module, address, functionStart);
  }

  /** The source frames of anything but native code. */
  public List<Frame> frames() {
    return frames;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Place that
            && hash == that.hash
            && kind == that.kind
            && address == that.address
            && serial == that.serial
            && frames.equals(that.frames));
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
