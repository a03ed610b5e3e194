package io.stackweave.agent.internal.cli;

import picocli.CommandLine.Command;

/** The module's status is also the best answer to loading it. */
@Command(
    name = "attach",
    description = "Loads Stackweave into a JVM, with its MBeans for JConsole and VisualVM.")
final class AttachCommand extends StatusCommand {}
