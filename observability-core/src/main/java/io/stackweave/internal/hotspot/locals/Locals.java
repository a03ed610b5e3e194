package io.stackweave.internal.hotspot.locals;

import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.code.Nmethod;
import io.stackweave.internal.hotspot.code.Nmethods;
import io.stackweave.internal.hotspot.locals.Local.Home;
import io.stackweave.internal.hotspot.locals.Local.Place;
import io.stackweave.internal.hotspot.locals.MethodBody.Declared;
import io.stackweave.internal.hotspot.tables.Blob;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.Stamps;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lists the variables of a sample's frames. An answer has a list for each source frame, the
 * innermost first, and is empty if nothing can be proved. For one snapshot.
 */
public final class Locals {
  private final HotSpot vm;
  private final BodyReader bodies;
  private final ScopeValues scopes;
  private final Map<Long, Method> methods = new HashMap<>();
  private final Map<Site, List<List<Local>>> sites = new HashMap<>();
  private long stamp;

  private record Method(MethodBody body, LocalFlow flow) {}

  /** A method and a bytecode index, or else a pc and -1. */
  private record Site(long address, int bci) {}

  private interface Homes {
    Home of(int slot, char kind);
  }

  public Locals(HotSpot vm) {
    this.vm = vm;
    VmStructs structs = vm.threads().structs();
    int release = vm.facts().release();
    bodies = new BodyReader(vm.memory(), structs);
    scopes =
        new ScopeValues(
            vm.memory(),
            structs,
            new Ledger(vm.memory(), structs, release),
            vm.facts().architecture().registers().fp());
  }

  public List<List<Local>> interpreted(long address, int bci, SampleRecord sample) {
    return remembered(
        new Site(address, bci),
        sample,
        () -> {
          Method method = methodAt(address);
          List<Local> locals =
              list(
                  method,
                  bci,
                  (slot, kind) ->
                      new Home(
                          method.flow.isLive(slot, bci) ? Place.LOCALS : Place.DEAD_LOCALS,
                          -Long.BYTES * (slot + MethodBody.widthOf(kind) - 1L),
                          false));
          return vm.methods().prove(address, sample) == null ? null : List.of(locals);
        });
  }

  /** The pc is where a call returns to. */
  public List<List<Local>> compiled(long pc, SampleRecord sample) {
    return remembered(
        new Site(pc, -1),
        sample,
        () -> {
          Blob blob = vm.codeCache().find(pc);
          if (blob == null || !blob.isNmethod()) {
            return null;
          }
          Nmethod nmethod = vm.nmethods().open(blob);
          List<List<Local>> frames = new ArrayList<>();
          for (Nmethods.Scope scope : vm.nmethods().scopes(nmethod, pc)) {
            ScopeValues.Table table = scopes.read(blob.address(), scope.locals());
            frames.add(list(methodAt(scope.method()), scope.bci(), table::homeOf));
          }
          return vm.nmethods().prove(nmethod, sample) ? frames : null;
        });
  }

  private List<List<Local>> remembered(
      Site site, SampleRecord sample, Supplier<@Nullable List<List<Local>>> reader) {
    if (stamp != Stamps.ofCode(sample)) {
      stamp = Stamps.ofCode(sample);
      methods.clear();
      sites.clear();
    }
    List<List<Local>> frames = sites.get(site);
    if (frames == null) {
      try {
        frames = reader.get();
      } catch (Unreadable notFollowed) {
        frames = null;
      }
      if (frames == null) {
        // What was read may be of a class that has come since.
        methods.clear();
        frames = List.of();
      }
      sites.put(site, frames);
    }
    return frames;
  }

  private Method methodAt(long address) {
    Method method = methods.get(address);
    if (method == null) {
      MethodBody body = bodies.read(address);
      method = new Method(body, new LocalFlow(body));
      methods.put(address, method);
    }
    return method;
  }

  /** The table of variables is not verified, so it only names what the bytecode proves. */
  private static List<Local> list(Method method, int bci, Homes homes) {
    MethodBody body = method.body;
    boolean hasTable = !body.declared().isEmpty();
    Declared[] named = new Declared[body.slots()];
    for (Declared declared : hasTable ? body.declared() : body.parameters()) {
      if (declared.isInScopeAt(bci) && declared.slot() < named.length) {
        named[declared.slot()] = declared;
      }
    }
    List<Local> locals = new ArrayList<>();
    for (int slot = 0; slot < named.length; slot++) {
      Declared declared = named[slot];
      char kind =
          declared != null || method.flow.isLive(slot, bci)
              ? method.flow.kindAt(slot, bci)
              : LocalFlow.NOTHING;
      if (declared != null && kind == MethodBody.kindOf(declared.type())) {
        locals.add(new Local(declared.name(), declared.type(), true, homes.of(slot, kind)));
      } else if (kind != LocalFlow.NOTHING) {
        locals.add(new Local("local" + slot, kind, !hasTable, homes.of(slot, kind)));
      }
    }
    return locals;
  }
}
