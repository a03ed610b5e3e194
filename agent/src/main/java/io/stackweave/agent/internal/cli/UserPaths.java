package io.stackweave.agent.internal.cli;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/**
 * Java reads arguments and file names in the locale's character set, which in most containers is
 * ASCII. A name with other letters is then lost before the command sees it.
 */
final class UserPaths implements ITypeConverter<Path> {
  private static final String UNREADABLE = "\ufffd";

  /** Every path that the user gives comes through here. */
  static Path of(String name) {
    // Java reads a relative path from its own spelling of the current folder.
    String folder = name.startsWith("/") ? "" : System.getProperty("user.dir", "");
    for (String part : List.of(name, folder)) {
      if (part.contains(UNREADABLE) && !new File(part).exists()) {
        throw new IllegalArgumentException(about(part));
      }
    }
    return Path.of(name);
  }

  @Override
  public Path convert(String name) {
    try {
      return of(name);
    } catch (IllegalArgumentException e) {
      throw new TypeConversionException(String.valueOf(e.getMessage()));
    }
  }

  private static String about(String name) {
    String charset = System.getProperty("sun.jnu.encoding", "");
    String locale =
        Stream.of("LC_ALL", "LC_CTYPE", "LANG")
            .map(variable -> variable + "=" + System.getenv().getOrDefault(variable, ""))
            .filter(setting -> !setting.endsWith("="))
            .findFirst()
            .orElse("C, since LANG is not set");
    return "The locale ("
        + locale
        + ") has the character set "
        + charset
        + ", which cannot spell \""
        + name.replace(UNREADABLE, "?")
        + "\"; "
        + (charset.equals("UTF-8")
            ? "rename it, or use the locale that it was named in"
            : "run the command with LC_ALL=C.UTF-8 before it");
  }
}
