package io.stackweave.internal.probe.jna;

import com.sun.jna.Function;
import com.sun.jna.FunctionMapper;
import com.sun.jna.JNIEnv;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** {@link JnaModule} may define this class in another loader, so it uses only public classes. */
public final class JnaLinker implements NativeLinker, FunctionMapper {
  private static final int RTLD_NOW = 2;
  private static final int RTLD_NOLOAD = 4;

  /** Loads nothing yet. */
  public JnaLinker() {}

  @Override
  public void start() {
    Native.getDefaultStringEncoding();
  }

  /** It asks the loader itself. Before JNA gives up, it lists every folder of libraries. */
  @Override
  public boolean isLoaded(String library) {
    try (NativeLibrary process = NativeLibrary.getProcess()) {
      Object[] arguments = {Native.toByteArray(library), RTLD_NOW | RTLD_NOLOAD};
      return process.getFunction("dlopen").invokePointer(arguments) != null;
    }
  }

  @Override
  public Library open(String library, boolean onlyIfLoaded) {
    return new Opened(
        NativeLibrary.getInstance(
            library,
            Map.of(
                com.sun.jna.Library.OPTION_OPEN_FLAGS,
                onlyIfLoaded ? RTLD_NOW | RTLD_NOLOAD : RTLD_NOW,
                com.sun.jna.Library.OPTION_FUNCTION_MAPPER,
                this)));
  }

  @Override
  public ByteBuffer view(long address, long size) {
    return new Pointer(address).getByteBuffer(0, size).order(ByteOrder.nativeOrder());
  }

  @Override
  public long addressOf(ByteBuffer direct) {
    return Pointer.nativeValue(Native.getDirectBufferPointer(direct));
  }

  @Override
  public @Nullable Object callWithEnv(long function) {
    return Function.getFunction(new Pointer(function))
        .invoke(
            Object.class,
            new Object[] {JNIEnv.CURRENT},
            Map.of(com.sun.jna.Library.OPTION_ALLOW_OBJECTS, true));
  }

  @Override
  public String getFunctionName(NativeLibrary library, Method method) {
    StringBuilder name = new StringBuilder("sw_");
    for (int i = 0; i < method.getName().length(); i++) {
      char letter = method.getName().charAt(i);
      name.append(letter >= 'A' && letter <= 'Z' ? "_" : "").append(letter);
    }
    return name.toString().toLowerCase(Locale.ROOT);
  }

  private static final class Opened implements Library {
    private final NativeLibrary library;

    Opened(NativeLibrary library) {
      this.library = library;
    }

    @Override
    public int callInt(String function) {
      return library.getFunction(function).invokeInt(new Object[0]);
    }

    @Override
    public void bind(Class<?> calls) {
      Native.register(calls, library);
    }

    @Override
    public void close() {
      library.close();
    }
  }
}
