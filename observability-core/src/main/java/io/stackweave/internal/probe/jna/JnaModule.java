package io.stackweave.internal.probe.jna;

import com.sun.jna.JNIEnv;
import java.io.IOException;
import java.io.InputStream;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.util.Optional;
import java.util.Set;

/**
 * Loads a copy of JNA as a named module. From JDK 24 on, the first library that an unnamed module
 * loads enables native access for all of them, and the application's libraries act on that: Netty
 * picks another allocator. A named module's access is its own.
 */
final class JnaModule extends ClassLoader {
  private static final int FIRST_RESTRICTING_RELEASE = 24;
  private static final String NAME = "stackweave.jna";
  private static final String JNA = "com.sun.jna";
  private static final String OURS = JnaModule.class.getPackageName();
  private static final String JNA_LINKER = OURS + ".JnaLinker";

  static final NativeLinker LINKER = linker();

  private JnaModule() {
    super(NAME, JnaModule.class.getClassLoader());
  }

  private static NativeLinker linker() {
    try {
      Module shared = JNIEnv.class.getModule();
      if (Runtime.version().feature() < FIRST_RESTRICTING_RELEASE
          || shared.isNamed()
          || (boolean) Module.class.getMethod("isNativeAccessEnabled").invoke(shared)) {
        return new JnaLinker();
      }
      JnaModule loader = new JnaModule();
      ModuleLayer boot = ModuleLayer.boot();
      boot.defineModules(
          boot.configuration().resolve(new Finder(), ModuleFinder.of(), Set.of(NAME)),
          name -> loader);
      return loader
          .loadClass(JNA_LINKER)
          .asSubclass(NativeLinker.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot load JNA as a module", e);
    }
  }

  /** {@link JNIEnv} stays shared, since our native methods name it, and it loads nothing. */
  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (name.equals(JNIEnv.class.getName())
        || !(name.startsWith(JNA + ".") || name.startsWith(JNA_LINKER))) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : copy(name);
    }
  }

  private Class<?> copy(String name) throws ClassNotFoundException {
    try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (in == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] code = in.readAllBytes();
      return defineClass(name, code, 0, code.length, JnaModule.class.getProtectionDomain());
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  /** The module is automatic, so it reads every other, and exports all that it has. */
  private static final class Finder extends ModuleReference implements ModuleFinder {
    Finder() {
      super(
          ModuleDescriptor.newAutomaticModule(NAME)
              .packages(Set.of(OURS, JNA, JNA + ".internal", JNA + ".ptr", JNA + ".win32"))
              .build(),
          null);
    }

    @Override
    public Optional<ModuleReference> find(String name) {
      return name.equals(NAME) ? Optional.of(this) : Optional.empty();
    }

    @Override
    public Set<ModuleReference> findAll() {
      return Set.of(this);
    }

    @Override
    public ModuleReader open() throws IOException {
      throw new IOException("The classes of " + NAME + " come from its loader");
    }
  }
}
