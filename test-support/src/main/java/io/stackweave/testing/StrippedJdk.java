package io.stackweave.testing;

import java.nio.file.Path;

/** A JDK whose libjvm has no symbol table. */
public final class StrippedJdk {
  private StrippedJdk() {}

  /** Makes one of links to the original, and returns the flag that has the launcher use it. */
  public static String flag(Jdk jdk) {
    Path home = Path.of("target", "stripped-jdk").toAbsolutePath();
    Path libjvm = Path.of("lib/server/libjvm.so");
    Command.of("rm", "-rf", home).run();
    Command.of("cp", "-rsL", jdk.home(), home).run();
    Command.of("rm", home.resolve(libjvm)).run();
    Command.of("strip", "-o", home.resolve(libjvm), jdk.home().resolve(libjvm)).run();
    return "-XXaltjvm=" + home.resolve(libjvm).getParent();
  }
}
