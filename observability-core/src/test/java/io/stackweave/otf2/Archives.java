package io.stackweave.otf2;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.otf2.GlobalDefinitionCallbacks.Next;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What the OTF2 tests share. */
final class Archives {
  private Archives() {}

  static Path resource(String name) {
    try {
      return Path.of(Archives.class.getResource(name).toURI());
    } catch (URISyntaxException e) {
      throw new AssertionError(e);
    }
  }

  /** Runs otf2-print, which reports some faults only on standard error or as INVALID. */
  static String print(Path anchor, Object... options) {
    Command command = Command.of(Oracles.program("otf2-print"), "-Werror").with(options);
    try (Child child = command.with(anchor).start()) {
      String printed = child.awaitSuccess();
      assertThat(child.err()).isEmpty();
      assertThat(printed.lines().filter(line -> line.contains("INVALID"))).isEmpty();
      return printed;
    }
  }

  /** A callback for every kind, each of which adds to a list and answers the same. */
  @SuppressWarnings({"unchecked", "rawtypes"})
  static GlobalDefinitionCallbacks collectingAll(List<GlobalDefinition> into, Next answer) {
    GlobalDefinitionCallbacks callbacks = new GlobalDefinitionCallbacks();
    GlobalDefinitionCallbacks.Callback<GlobalDefinition> collect =
        definition -> {
          into.add(definition);
          return answer;
        };
    for (Class kind : GlobalDefinition.class.getPermittedSubclasses()) {
      callbacks.set(kind, collect);
    }
    return callbacks;
  }

  static List<GlobalDefinition> definitions(Path path) throws IOException {
    List<GlobalDefinition> all = new ArrayList<>();
    try (Otf2Archive archive = Otf2Archive.open(path);
        GlobalDefinitionReader reader = archive.definitions()) {
      reader.read(collectingAll(all, Next.CONTINUE));
    }
    return all;
  }

  static <D> List<D> only(Class<D> kind, List<GlobalDefinition> definitions) {
    return definitions.stream().filter(kind::isInstance).map(kind::cast).toList();
  }
}
