package io.stackweave.internal.heap.hprof;

import io.stackweave.internal.heap.graph.Catalog;
import io.stackweave.internal.heap.graph.HeapSource;
import io.stackweave.internal.heap.graph.Link;
import io.stackweave.internal.heap.scratch.Scratch;
import io.stackweave.internal.output.heap.HeapFrames;
import io.stackweave.internal.output.text.Wording;
import io.stackweave.internal.target.Unreadable;
import java.util.List;

/** The objects of a heap dump. */
final class HprofHeap implements HeapSource {
  private static final List<String> BASIC_TYPES =
      List.of("", "", "", "", "boolean", "char", "float", "double", "byte", "short", "int", "long");

  /** In the place of an id, while the holders of a broken dump are looked for. */
  private static final int REFERRED_TO = -1;

  private final Catalog catalog = new Catalog();
  private final HprofBytes in;
  private final HprofIndex index;
  private final HprofObjects objects;
  private final Scratch scratch;
  private final int classType, loaderLink;
  private final int[] arrayTypes;

  HprofHeap(HprofBytes in, HprofIndex index, Scratch scratch) {
    this.in = in;
    this.index = index;
    this.scratch = scratch;
    objects = new HprofObjects(in, index);
    classType = catalog.type(List.of("java.lang.Class"));
    loaderLink = catalog.field(List.of("java.lang.Class"), 0, "classLoader");
    arrayTypes =
        BASIC_TYPES.stream().mapToInt(name -> catalog.type(List.of(name + "[]"))).toArray();
    objects.classes.forEach(one -> one.lasting = isLasting(one.loader));
  }

  @Override
  public Catalog catalog() {
    return catalog;
  }

  @Override
  public void roots(References roots) {
    for (HprofClass one : objects.classes) {
      if (one.lasting) {
        roots.reference(one.address, catalog.lastingClass);
      }
    }
    new HprofRoots(in, index, objects, catalog).report(roots);
    if (index.brokenAt >= 0) {
      reportOrphans(roots);
    }
  }

  @Override
  public int visit(long address, int offeredId, Visitor visitor) {
    int entry = index.find(address);
    if (entry == HprofIndex.NONE) {
      return NO_OBJECT;
    }
    if (index.id(entry) > 0) {
      return index.id(entry);
    }
    if (!describe(address, index.place(entry), visitor)) {
      return NO_OBJECT;
    }
    index.setId(entry, offeredId);
    return offeredId;
  }

  @Override
  public int idOf(long address) {
    int entry = index.find(address);
    return entry == HprofIndex.NONE ? 0 : Math.max(0, index.id(entry));
  }

  /** Only what was not visited has to be measured again. */
  @Override
  public long garbageBytes(long visitedBytes) {
    long bytes = 0;
    for (int entry = 0; entry < index.objectCount; entry++) {
      bytes += index.id(entry) > 0 ? 0 : objects.bytes(index.place(entry));
      scratch.step(entry);
    }
    return bytes;
  }

  /** A whole dump has dangling references too: to archived classes that were never loaded. */
  @Override
  public List<String> notes(long dangling) {
    return index.brokenAt < 0
        ? List.of()
        : List.of(
            "The heap dump is cut short or damaged after "
                + Wording.size(Math.min(index.brokenAt, in.size))
                + ", and "
                + Wording.count(dangling, "reference")
                + " lead nowhere. The objects and roots after that are missing, and what has lost"
                + " its holder is under "
                + HeapFrames.ORPHANS
                + ".");
  }

  @Override
  public void release() {
    index.close();
  }

  /** Returns false, having said nothing, if the object cannot be understood. */
  private boolean describe(long address, long place, Visitor visitor) {
    int tag = in.u1(place);
    long bytes = objects.bytes(place);
    if (tag == HprofIndex.PRIMITIVE_ARRAY && bytes > 0) {
      visitor.object(arrayTypes[objects.elementType(place)], bytes);
      return true;
    }
    HprofClass type =
        bytes == 0
            ? null
            : tag == HprofIndex.CLASS ? objects.at(address) : objects.classOf(place, tag);
    if (type == null) {
      return false;
    }
    if (tag == HprofIndex.CLASS) {
      visitor.object(classType, bytes);
      describeClass(type, visitor);
      return true;
    }
    long content = objects.content(place);
    long dumped = tag == HprofIndex.INSTANCE ? in.u4(content - Integer.BYTES) : 0;
    if (dumped < type.dumpedBytes()) {
      return false;
    }
    if (type.type < 0) {
      type.layOut(index, catalog);
    }
    visitor.object(type.type, bytes);
    if (!type.lasting) {
      visitor.reference(type.address, catalog.ownClass);
    }
    if (tag == HprofIndex.OBJECT_ARRAY) {
      long end = Math.min(content + in.idBytes * objects.length(place), in.size - in.idBytes + 1);
      for (long at = content; at < end; at += in.idBytes) {
        report(in.id(at), catalog.element, visitor);
      }
    }
    for (int field = 0; field < type.offsets.length; field++) {
      report(in.id(content + type.offsets[field]), type.links[field], visitor);
    }
    if (type.isDirectBuffer) {
      describeBuffer(address, visitor);
    }
    return true;
  }

  private void describeClass(HprofClass type, Visitor visitor) {
    visitor.definesClass(type.name, type.loader);
    report(type.loader, loaderLink, visitor);
    if (type.parent != null && !type.parent.lasting) {
      report(type.superAddress, catalog.hidden, visitor);
    }
    report(type.related(2), catalog.hidden, visitor);
    report(type.related(3), catalog.hidden, visitor);
    type.statics(
        (nameId, basicType, at) -> {
          if (basicType == HprofBytes.OBJECT && in.id(at) != 0) {
            String name = index.text(nameId);
            int link =
                name.startsWith("<") ? catalog.constants : catalog.staticField(type.name, name);
            visitor.reference(in.id(at), link);
          }
        });
  }

  private void describeBuffer(long address, Visitor visitor) {
    try {
      if (in.id(objects.field(address, "cleaner")) != 0
          && in.id(objects.field(address, "fd")) == 0) {
        visitor.ownsNative(in.u4(objects.field(address, "capacity")));
      }
    } catch (Unreadable ofAnotherKind) {
      // Then it owns nothing that we know of.
    }
  }

  private static void report(long address, int link, References references) {
    if (address != 0) {
      references.reference(address, link);
    }
  }

  /** A dump that is cut short has lost the threads that keep a loader, and perhaps the loader. */
  private boolean isLasting(long loader) {
    int entry = loader == 0 ? HprofIndex.NONE : index.find(loader);
    if (entry == HprofIndex.NONE || in.u1(index.place(entry)) != HprofIndex.INSTANCE) {
      return true;
    }
    HprofClass type = objects.classOf(index.place(entry), HprofIndex.INSTANCE);
    return type == null || Catalog.isLastingLoader(type.name);
  }

  /** Whatever nothing in the file refers to may have been kept by what is missing. */
  private void reportOrphans(References roots) {
    Visitor marker =
        new Visitor() {
          @Override
          public void reference(long address, int link) {
            int entry = index.find(address);
            if (entry != HprofIndex.NONE) {
              index.setId(entry, REFERRED_TO);
            }
          }

          @Override
          public void object(int type, long bytes) {}
        };
    for (int entry = 0; entry < index.objectCount; entry++) {
      describe(index.address(entry), index.place(entry), marker);
      scratch.step(entry);
    }
    int link = catalog.link(Link.Kind.LOCAL, HeapFrames.ORPHANS);
    for (int entry = 0; entry < index.objectCount; entry++) {
      if (index.id(entry) != REFERRED_TO) {
        roots.reference(index.address(entry), link);
      }
    }
  }
}
