package io.stackweave.internal.walker;

import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.hotspot.code.JavaMethod;
import io.stackweave.internal.hotspot.code.Methods;
import io.stackweave.internal.hotspot.tables.Stamps;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.walker.PhysicalFrame;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Names interpreted frames, by their method and bytecode pointer. */
final class BytecodeSites {
  private final Cursor cursor;
  private final Methods methods;
  private final Stamps stamps;
  private final AddressTable<Site> sites;

  private record Site(long address, JavaMethod method, Place place, long stamp) {}

  BytecodeSites(Cursor cursor, Methods methods, Stamps stamps, int siteLimit) {
    this.cursor = cursor;
    this.methods = methods;
    this.stamps = stamps;
    sites = new AddressTable<>(siteLimit);
  }

  void clear() {
    sites.clear();
  }

  /** Adds a frame whose bytecode pointer must lie in its method. */
  @Nullable Gap add(long method, long bytecode) {
    Site site = cached(method, bytecode);
    if (site != null) {
      cursor.walk.add(site.place(), cursor.registers);
      return null;
    }
    Site whole = wholeMethod(method);
    long pointer = whole == null ? bytecode : methods.savedPointer(whole.method(), bytecode);
    if (whole != null && !whole.method().isNative() && whole.method().bci(pointer) < 0) {
      return Gap.CALLER_NOT_PROVED;
    }
    return add(whole, pointer);
  }

  /**
   * Adds a frame at the first of two pointers that lies in its method; failing both, with no
   * bytecode index.
   */
  @Nullable Gap addAtEither(long method, long first, long second) {
    Site whole = wholeMethod(method);
    return add(whole, whole != null && whole.method().bci(first) >= 0 ? first : second);
  }

  /** The method's name, or empty if there is none at that address. */
  String name(long method) {
    Site whole = wholeMethod(method);
    return whole == null ? "" : whole.method().name();
  }

  private @Nullable Gap add(@Nullable Site whole, long bytecode) {
    if (whole == null) {
      if (stamps.noClassFreedSince(cursor.sample)) {
        return Gap.CALLER_NOT_PROVED;
      }
      // An interpreted frame leads to its caller whatever its method was.
      cursor.walk.add(Place.of(Gap.CODE_UNLOADED), cursor.registers);
      return null;
    }
    int bci = whole.method().bci(bytecode);
    Site site = bci < 0 ? whole : cached(whole.address(), bytecode);
    cursor.walk.add(
        (site != null ? site : remember(bytecode, whole.address(), whole.method(), bci)).place(),
        cursor.registers);
    return null;
  }

  private @Nullable Site wholeMethod(long address) {
    Site site = cached(address, address);
    if (site != null) {
      return site;
    }
    cursor.newCodeCount++;
    try {
      JavaMethod method = methods.prove(address, cursor.sample);
      return method == null ? null : remember(address, address, method, -1);
    } catch (Unreadable notAMethod) {
      return null;
    }
  }

  private @Nullable Site cached(long method, long key) {
    Site site = sites.get(key);
    return site != null && site.address() == method && site.stamp() == cursor.classStamp
        ? site
        : null;
  }

  private Site remember(long key, long address, JavaMethod method, int bci) {
    Place place =
        Place.of(
            PhysicalFrame.Kind.INTERPRETED,
            List.of(method.frame(FrameKind.INTERPRETED, bci, false, 0)));
    Site site = new Site(address, method, place, cursor.classStamp);
    sites.put(key, site);
    return site;
  }
}
