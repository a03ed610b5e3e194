package io.stackweave.internal.definitions.properties;

import static java.util.stream.Collectors.joining;

import io.stackweave.internal.definitions.Header;
import java.util.List;
import java.util.stream.Stream;

/**
 * The threads that a dump found working for one executor, which their names do not tell. They are
 * kept in {@link Header#properties()}.
 */
public record Coworkers(List<Long> javaIds) {
  public static final String PROPERTY = "executors";

  public static List<Coworkers> allOf(Header header) {
    return Stream.of(header.property(PROPERTY).split(";", -1))
        .map(ids -> Stream.of(ids.split(" ", -1)).map(Descriptors::number).toList())
        .map(Coworkers::new)
        .toList();
  }

  public static String toProperty(List<Coworkers> executors) {
    return executors.stream()
        .map(one -> one.javaIds.stream().map(String::valueOf).collect(joining(" ")))
        .collect(joining(";"));
  }
}
