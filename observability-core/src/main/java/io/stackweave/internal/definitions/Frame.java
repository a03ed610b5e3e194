package io.stackweave.internal.definitions;

import org.jspecify.annotations.Nullable;

/**
 * A source frame: all that a calling context holds besides its parent.
 *
 * @param inlined whether it shares its caller's physical frame
 * @param bci the bytecode index, or -1
 * @param tier the JIT tier of compiled code, 1 to 4, or 0
 * @param address for native code, an address inside the instruction that ran or called; otherwise 0
 */
public record Frame(
    Region region,
    SourceCodeLocation source,
    FrameKind kind,
    boolean inlined,
    int bci,
    int tier,
    long address) {
  public static Frame gap(String reason) {
    return bare("[gap: " + reason + "]", FrameKind.GAP);
  }

  public static Frame stub(String name) {
    return bare(name, FrameKind.STUB);
  }

  /** The module is such as {@code [xfs]}, or empty for the kernel itself. */
  public static Frame kernel(String name, String module) {
    String file = module.isEmpty() ? "[kernel]" : module;
    Region region = new Region(name, name, new Mapping(file, file, "", "", 0, 0, 0));
    return new Frame(region, SourceCodeLocation.UNKNOWN, FrameKind.KERNEL, false, -1, 0, 0);
  }

  public String name() {
    return region.name();
  }

  public ClassOrigin origin() {
    return region.origin();
  }

  public Frame withOrigin(ClassOrigin origin) {
    Region moved = new Region(region.name(), region.canonicalName(), region.mapping(), origin);
    return new Frame(moved, source, kind, inlined, bci, tier, address);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Frame that
            && address == that.address
            && bci == that.bci
            && tier == that.tier
            && kind == that.kind
            && inlined == that.inlined
            && source.line() == that.source.line()
            && source.file().equals(that.source.file())
            && sameRegion(that.region));
  }

  /**
   * Written out, like equals: a record's own are slow until compiled, and frames are interned by
   * the thousand.
   */
  @Override
  public int hashCode() {
    return ((name().hashCode() * 31 + bci) * 31 + tier + source.line()) * 31
        + Long.hashCode(address);
  }

  @SuppressWarnings("ReferenceEquality") // Most frames of a method share one region.
  private boolean sameRegion(Region other) {
    return region == other || region.equals(other);
  }

  private static Frame bare(String name, FrameKind kind) {
    return new Frame(Region.named(name), SourceCodeLocation.UNKNOWN, kind, false, -1, 0, 0);
  }
}
