package io.stackweave.agent.internal.cli;

import io.stackweave.agent.internal.cli.terminal.Interrupt;
import io.stackweave.internal.output.text.Names;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** Reads the command line, and turns failures into a message and an exit code. */
@Command(
    name = "stackweave",
    description = "Thread dumps and profiles with Java and native frames in one stack.",
    synopsisSubcommandLabel = "COMMAND",
    mixinStandardHelpOptions = true,
    sortOptions = false,
    scope = ScopeType.INHERIT)
public final class Main {
  private static final List<Class<?>> COMMANDS =
      List.of(
          DiagnoseCommand.class,
          ListCommand.class,
          DumpCommand.class,
          ProfileCommand.class,
          HeapCommand.class,
          MemoryCommand.class,
          AttachCommand.class,
          StatusCommand.class,
          ConvertCommand.class,
          DiffCommand.class,
          ExtractCommand.class);

  private static final String[] EXAMPLES = {
    "",
    "Examples, for a JVM whose process id is 4711:",
    "  What is wrong?      diagnose 4711",
    "  It hangs:           dump 4711",
    "  It uses much CPU:   profile 4711 -o cpu.html",
    "  It answers slowly:  profile 4711 -e wall -o wall.html",
    "  Its heap grows:     heap 4711",
    "  The process grows:  memory 4711 -d 30s",
    "",
    "Run them as: java -jar stackweave-agent.jar COMMAND",
    "COMMAND --help lists a command's options."
  };

  final Path jar;

  private Main(Path jar) {
    this.jar = jar;
  }

  /** Runs a command, and ends the JVM. */
  public static void run(Path jar, String[] arguments) {
    CommandLine parser = new CommandLine(new Main(jar));
    commandsFor(arguments).forEach(parser::addSubcommand);
    if (List.of(arguments).equals(List.of("completion"))) {
      System.out.print(AutoComplete.bash(parser.getCommandName(), parser));
      return;
    }
    parser
        .setExpandAtFiles(false)
        .setSubcommandsCaseInsensitive(true)
        .setParameterExceptionHandler((failure, unused) -> refuse(failure))
        .setExecutionExceptionHandler((failure, command, parsed) -> report(failure));
    String version = "Stackweave " + Main.class.getPackage().getImplementationVersion();
    parser.getCommandSpec().version(version);
    parser.getSubcommands().values().forEach(command -> command.getCommandSpec().version(version));
    if (arguments.length == 0 || arguments[0].startsWith("-")) {
      parser.getCommandSpec().usageMessage().footer(EXAMPLES);
    }
    int code = ExitCode.SOFTWARE;
    try {
      code = parser.execute(arguments);
    } catch (OutOfMemoryError e) {
      complain("This command ran out of memory; give it more, as in: java -Xmx4g -jar ...");
    } finally {
      Interrupt.exitWith(code);
    }
    System.exit(code);
  }

  /** Reading the options of all commands takes a tenth of a dump's time. */
  private static List<Class<?>> commandsFor(String[] arguments) {
    for (Class<?> command : COMMANDS) {
      if (arguments.length > 0
          && command.getAnnotation(Command.class).name().equals(arguments[0])) {
        return List.of(command);
      }
    }
    return COMMANDS;
  }

  private static int refuse(ParameterException failure) {
    CommandLine command = failure.getCommandLine();
    complain(String.valueOf(failure.getMessage()));
    if (!UnmatchedArgumentException.printSuggestions(failure, System.err)) {
      command.usage(System.err);
    }
    return ExitCode.USAGE;
  }

  private static int report(Exception thrown) {
    boolean wrapped =
        thrown instanceof ExecutionException || thrown instanceof UncheckedIOException;
    Throwable failure = wrapped && thrown.getCause() != null ? thrown.getCause() : thrown;
    if (failure instanceof IOException && "Broken pipe".equals(failure.getMessage())) {
      return ExitCode.OK;
    }
    // A FileSystemException's message is often a path and no more.
    boolean explained =
        failure instanceof IllegalArgumentException
            || failure instanceof IllegalStateException
            || (failure instanceof IOException && !(failure instanceof FileSystemException));
    complain(explained ? String.valueOf(failure.getMessage()) : failure.toString());
    return failure instanceof IllegalArgumentException ? ExitCode.USAGE : ExitCode.SOFTWARE;
  }

  private static void complain(String message) {
    System.err.println(
        "stackweave: " + message.lines().map(Names::oneLine).collect(Collectors.joining("\n")));
  }
}
