package io.stackweave.agent.internal.attach;

import io.stackweave.Settings;
import io.stackweave.agent.internal.control.LinuxProcess;
import io.stackweave.agent.internal.options.AgentOptions;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * How a JVM was started, as far as {@code /proc} tells.
 *
 * @param options from its variables and then its command line, so the last one counts
 * @param variables each as {@code NAME=value}
 */
public record LaunchOptions(List<String> options, List<String> variables) {
  private static final List<String> OPTION_VARIABLES =
      List.of("JAVA_TOOL_OPTIONS=", "JDK_JAVA_OPTIONS=", "_JAVA_OPTIONS=");
  private static final Pattern SETTING = Pattern.compile("(?is)(?:-D)?stackweave[._-]([^=]+)=(.*)");
  private static final Pattern AGENT = Pattern.compile("(?s)-javaagent:[^=]*stackweave[^=/]*=(.*)");

  public static LaunchOptions of(LinuxProcess process) {
    List<String> variables = List.of(process.optional("environ").split("\0", -1));
    Stream<String> fromVariables =
        variables.stream()
            .filter(variable -> OPTION_VARIABLES.stream().anyMatch(variable::startsWith))
            .flatMap(variable -> Stream.of(variable.split("=", 2)[1].split("\\s+", -1)));
    Stream<String> given = Stream.of(process.optional("cmdline").split("\0", -1));
    return new LaunchOptions(Stream.concat(fromVariables, given).toList(), variables);
  }

  /** Whether a flag such as {@code ReduceSignalUsage} was last turned on. */
  boolean turnsOn(String flag) {
    return options.lastIndexOf("-XX:+" + flag) > options.lastIndexOf("-XX:-" + flag);
  }

  Optional<String> property(String name) {
    String prefix = "-D" + name + "=";
    return options.stream()
        .filter(option -> option.startsWith(prefix))
        .map(option -> option.substring(prefix.length()))
        .reduce((earlier, later) -> later);
  }

  /** What it was told for Stackweave. */
  public Settings settings() {
    Settings settings = Settings.empty();
    for (String word : Stream.concat(variables.stream(), options.stream()).toList()) {
      Matcher setting = SETTING.matcher(word);
      Matcher agent = AGENT.matcher(word);
      if (setting.matches()) {
        settings = settings.with(setting.group(1), setting.group(2));
      } else if (agent.matches()) {
        settings = settings.with(AgentOptions.parse(agent.group(1)).values());
      }
    }
    return settings;
  }
}
