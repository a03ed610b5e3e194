package io.stackweave.agent.internal.input;

import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.nio.file.Path;

/** The programs whose files are read. They run on every JDK from 8 on. */
public final class Programs {
  /** With {@code -Dinput.matrix=true}, the tests try every JDK with every writer and event. */
  public static final boolean FULL_MATRIX = Boolean.getBoolean("input.matrix");

  private Programs() {}

  public static void compile(String name, Path classes) {
    Path source = Oracles.projectRoot().resolve("agent/src/test/resources/input/" + name + ".java");
    Command.of(Jdk.JDK17.tool("javac"), "-J-XX:TieredStopAtLevel=1", "-source", 8, "-target", 8)
        .with("-d", classes, source)
        .run();
  }
}
