package io.stackweave.agent;

import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.file.Path;
import java.security.AllPermission;
import java.security.CodeSource;
import java.security.Permissions;
import java.security.ProtectionDomain;
import java.security.cert.Certificate;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import org.jspecify.annotations.Nullable;

/**
 * Loads what lies under {@code isolated/} in the agent's jar. It sees the JDK and the application's
 * OpenTelemetry API, and nothing else of the application. The jar stays open, so it may be replaced
 * or deleted on disk.
 */
final class IsolatedLoader extends ClassLoader {
  private static final String FOLDER = "isolated/";

  static {
    registerAsParallelCapable();
    // Without it our JNA, which is only given whole paths, would fork ldconfig to learn where to
    // look.
    System.setProperty("io.stackweave.jna.platform.library.path", "");
  }

  private final JarFile jar;
  private final ProtectionDomain domain;
  private final @Nullable String version;

  IsolatedLoader(Path path) throws IOException {
    super("stackweave", getPlatformClassLoader());
    jar = new JarFile(path.toFile(), false);
    version =
        jar.getManifest().getMainAttributes().getValue(Attributes.Name.IMPLEMENTATION_VERSION);
    Permissions all = new Permissions();
    all.add(new AllPermission());
    domain = new ProtectionDomain(new CodeSource(path.toUri().toURL(), (Certificate[]) null), all);
  }

  /** Starts afresh on the same open jar. */
  IsolatedLoader(IsolatedLoader previous) {
    super(previous.getName(), previous.getParent());
    jar = previous.jar;
    domain = previous.domain;
    version = previous.version;
  }

  /** Asking the JDK first for what it cannot have costs a search and an exception each time. */
  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!name.startsWith("io.stackweave.")
        && !name.startsWith("com.sun.jna.")
        && !name.startsWith("com.github.benmanes.")) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    if (name.startsWith("io.opentelemetry.")) {
      return getSystemClassLoader().loadClass(name);
    }
    try {
      byte[] bytes = read(name.replace('.', '/') + ".class");
      if (bytes == null) {
        throw new ClassNotFoundException(name);
      }
      if (name.startsWith("io.stackweave.")) {
        defineVersionedPackage(name.substring(0, name.lastIndexOf('.')));
      }
      return defineClass(name, bytes, 0, bytes.length, domain);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  private byte @Nullable [] read(String file) throws IOException {
    ZipEntry entry = jar.getEntry(FOLDER + file);
    if (entry == null) {
      return null;
    }
    try (InputStream in = jar.getInputStream(entry)) {
      return in.readAllBytes();
    }
  }

  @Override
  protected @Nullable URL findResource(String name) {
    ZipEntry entry = jar.getEntry(FOLDER + name);
    try {
      return entry == null ? null : new URL("stackweave", "", -1, "/" + name, new Handler(entry));
    } catch (MalformedURLException e) {
      throw new IllegalArgumentException(name, e);
    }
  }

  @Override
  protected Enumeration<URL> findResources(String name) {
    URL url = findResource(name);
    return Collections.enumeration(url == null ? List.of() : List.of(url));
  }

  private synchronized void defineVersionedPackage(String name) {
    if (getDefinedPackage(name) == null) {
      definePackage(name, null, null, null, "Stackweave", version, null, null);
    }
  }

  private final class Handler extends URLStreamHandler {
    private final ZipEntry entry;

    Handler(ZipEntry entry) {
      this.entry = entry;
    }

    @Override
    protected URLConnection openConnection(URL url) {
      return new URLConnection(url) {
        @Override
        public void connect() {}

        @Override
        public InputStream getInputStream() throws IOException {
          return jar.getInputStream(entry);
        }
      };
    }
  }
}
