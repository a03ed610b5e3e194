package io.stackweave.jmx.internal.beans;

import io.stackweave.jmx.internal.triggers.RuleRow;
import io.stackweave.jmx.internal.triggers.Triggers;
import java.util.List;

record TriggersBean(Triggers triggers) implements TriggersMXBean {
  @Override
  public List<RuleRow> getRules() {
    return triggers.rules();
  }

  @Override
  public List<String> getRuleLines() {
    return getRules().stream().map(RuleRow::line).toList();
  }

  @Override
  public List<String> getProblems() {
    return triggers.problems();
  }

  @Override
  public List<String> getHistory() {
    return triggers.history();
  }

  @Override
  public String getLimits() {
    return triggers.limits();
  }

  @Override
  public int getFiredInLastHour() {
    return triggers.firedInLastHour();
  }

  @Override
  public int addRule(String rule) {
    return triggers.add(rule);
  }

  @Override
  public void removeRule(int number) {
    triggers.remove(number);
  }

  @Override
  public void removeAllRules() {
    triggers.removeAll();
  }

  @Override
  public String listMeters() {
    return String.join("\n", triggers.meterNames());
  }
}
