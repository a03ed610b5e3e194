package io.stackweave.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.agent.hosts.Worker;
import io.stackweave.testing.Child;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Promises;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanFeatureInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanParameterInfo;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.openmbean.ArrayType;
import javax.management.openmbean.CompositeType;
import org.junit.jupiter.api.Test;

/**
 * The names that the packaged jar answers to: none that was released is gone, and all are in the
 * manual.
 */
class NamesIT {
  @Test
  void commandsAndFlags() throws Exception {
    List<String> flags = new ArrayList<>();
    String commands = AgentJar.commandLine("--help").run().split("Commands:", 2)[1];
    for (String command : matches("(?m)^  ([a-z]+) ", commands)) {
      String help = AgentJar.commandLine(command, "--help").run();
      matches("(?m)(?:^ {2,6}|(?<=-[a-zA-Z]), )(--?[a-zA-Z][a-z-]*)", help)
          .forEach(flag -> flags.add(command + " " + flag));
    }

    assertThat(flags).containsAll(Promises.released("flag"));
    String manual = Promises.reference("command-line.md");
    assertThat(flags.stream().flatMap(flag -> Stream.of(flag.split(" "))).distinct())
        .filteredOn(name -> !name.matches("-.|--help|--version"))
        .allMatch(manual::contains, "is in command-line.md");
  }

  @Test
  void mbeans() throws Exception {
    List<String> members = new ArrayList<>();
    List<MBeanFeatureInfo> features = new ArrayList<>();
    try (Child child =
            AgentJar.ready(
                AgentJar.host(Jdk.JDK17, Worker.class, AgentJar.flag("start-delay=0s")));
        Jmx jmx = Jmx.connect(child)) {
      MBeanServerConnection server = jmx.server();
      ObjectName all = new ObjectName("stackweave:*");
      Jmx.await("all MBeans are there", () -> server.queryNames(all, null).size() >= 4);
      for (ObjectName name : server.queryNames(all, null)) {
        MBeanInfo info = server.getMBeanInfo(name);
        Stream.concat(
                Stream.of(info.getOperations()).map(NamesIT::signature),
                Stream.of(info.getAttributes()).flatMap(NamesIT::withColumns))
            .forEach(member -> members.add(name.getKeyProperty("type") + " " + member));
        features.addAll(List.of(info.getOperations()));
        features.addAll(List.of(info.getAttributes()));
      }
    }

    assertThat(members).containsAll(Promises.released("mbean"));
    String manual = Promises.reference("jmx.md", "triggers.md");
    assertThat(features.stream().map(MBeanFeatureInfo::getName))
        .allMatch(name -> manual.contains("`" + name), "is in jmx.md or triggers.md");
  }

  private static String signature(MBeanOperationInfo operation) {
    return Stream.of(operation.getSignature())
        .map(MBeanParameterInfo::getType)
        .collect(
            Collectors.joining(",", operation.getName() + "(", "): " + operation.getReturnType()));
  }

  private static Stream<String> withColumns(MBeanAttributeInfo attribute) {
    Stream<String> columns =
        attribute.getDescriptor().getFieldValue("openType") instanceof ArrayType<?> array
                && array.getElementOpenType() instanceof CompositeType row
            ? row.keySet().stream().map(key -> "." + key + ": " + row.getType(key).getClassName())
            : Stream.empty();
    return Stream.concat(Stream.of(": " + attribute.getType()), columns)
        .map(attribute.getName()::concat);
  }

  private static List<String> matches(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1)).toList();
  }
}
