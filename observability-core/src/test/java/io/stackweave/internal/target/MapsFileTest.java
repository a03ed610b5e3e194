package io.stackweave.internal.target;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MapsFileTest {
  private static final String FIELDS = "7f00-7f10 r-xp 00000000 08:01 12   ";

  @TempDir Path folder;

  @Test
  void aLongFileGivesEachModulesLineWhole() throws IOException {
    Random random = new Random(1);
    List<String> modules = new ArrayList<>();
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < 3000; i++) {
      String line = FIELDS + "/lib/" + "é€\r".repeat(random.nextInt(40)) + i + ".so";
      modules.add(line);
      text.append(line).append('\n').append(FIELDS).append(i % 2 == 0 ? "[heap]\n" : "\n");
    }
    modules.add(FIELDS + "[vdso]");
    Path file = Files.writeString(folder.resolve("maps"), text + FIELDS + "[vdso]");

    assertThat(MapsFile.read(ProcFolder.at(file.getParent() + "/"))).isEqualTo(modules);
  }

  @Test
  void aPathThatIsNotUtf8HidesNoOther() throws IOException {
    Path file = folder.resolve("maps");
    Files.writeString(file, FIELDS + "/é.so\n" + FIELDS + "/b.so\n", ISO_8859_1);

    assertThat(MapsFile.read(ProcFolder.at(file.getParent() + "/")))
        .containsExactly(FIELDS + "/\ufffd.so", FIELDS + "/b.so");
  }
}
