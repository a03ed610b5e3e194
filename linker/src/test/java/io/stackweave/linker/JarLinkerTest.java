package io.stackweave.linker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class JarLinkerTest {
  @Test
  void linkedCodeDoesWhatTheJvmsOwnLinkingDoes() throws Exception {
    Map<String, byte[]> linked = new HashMap<>();
    for (Class<?> member : Idioms.class.getNestMembers()) {
      String file = "/" + member.getName().replace('.', '/') + ".class";
      try (InputStream in = Idioms.class.getResourceAsStream(file)) {
        linked.putAll(JarLinker.link(in.readAllBytes(), true));
      }
    }
    ClassLoader loader =
        new ClassLoader(null) {
          @Override
          protected Class<?> findClass(String name) {
            byte[] bytes = linked.get(name.replace('.', '/'));
            return defineClass(name, bytes, 0, bytes.length);
          }
        };
    Object idioms = loader.loadClass(Idioms.class.getName()).getConstructor().newInstance();

    assertThat(((Supplier<?>) idioms).get()).isEqualTo(new Idioms().get());
    assertThat(linked.keySet())
        .as("one class for the shared interfaces, one for IntConsumer and one for Greeter")
        .filteredOn(name -> name.contains("Idioms$Lambda"))
        .hasSize(3);
    assertThat(linked.values())
        .noneMatch(bytes -> new String(bytes, ISO_8859_1).contains("BootstrapMethods"));
  }
}
