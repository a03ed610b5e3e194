package io.stackweave.internal.aggregate;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.symbols.nativecode.NativeSymbols;
import io.stackweave.internal.target.LoadedModule;
import io.stackweave.internal.walker.stack.Place;
import java.util.List;

/** Names the native frames of one capture from a batch, which bounds the time that it takes. */
public record BatchNames(NativeSymbols.Batch batch) implements Place.NativeNames {
  @Override
  public List<Frame> frames(LoadedModule module, long address, long functionStart) {
    return batch.frames(module, address, functionStart);
  }

  @Override
  public List<String> notes() {
    return batch.notes();
  }
}
