package io.stackweave.jmx.internal.beans;

import static javax.management.MBeanOperationInfo.ACTION;
import static javax.management.MBeanOperationInfo.INFO;

import io.stackweave.jmx.internal.triggers.RuleRow;
import java.util.List;

/** The MBean {@code stackweave:type=Triggers}. */
@Described("Rules that take a capture when a meter passes a threshold")
public interface TriggersMXBean {
  @Described("The rules, each with its state and its meter's latest value")
  List<RuleRow> getRules();

  @Described("The rules on one line each; double-click the value to open it")
  List<String> getRuleLines();

  @Described("Settings and rules that do not parse, and rules whose meter is missing")
  List<String> getProblems();

  @Described("What fired, why, and where the captures went; newest first")
  List<String> getHistory();

  @Described("The cooldown, the hourly cap and the disk cap")
  String getLimits();

  @Described("How much of the hourly cap is used")
  int getFiredInLastHour();

  @Described("Adds a rule until the JVM ends, and returns its number")
  int addRule(
      @Described("As in: process.cpu.usage > 0.9 for 30s then cpu duration=10s") String rule);

  @Described(value = "Removes one rule", impact = ACTION)
  void removeRule(@Described("The rule's number") int number);

  @Described(value = "Removes every rule", impact = ACTION)
  void removeAllRules();

  @Described(value = "Lists the names of the meters that a rule can watch", impact = INFO)
  String listMeters();
}
