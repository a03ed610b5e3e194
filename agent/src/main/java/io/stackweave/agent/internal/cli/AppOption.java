package io.stackweave.agent.internal.cli;

import io.stackweave.internal.output.FormatRequest;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The flag that says which code is the application's. */
final class AppOption {
  @Option(
      names = "--app",
      paramLabel = "PACKAGES",
      description =
          "The packages or jars of your own code, as in com.shop. The default is to tell by where"
              + " each class came from.")
  private List<String> names = new ArrayList<>();

  /** As an option to follow a format's name. */
  String option() {
    return FormatRequest.option("app", names());
  }

  String names() {
    return String.join(",", names);
  }
}
