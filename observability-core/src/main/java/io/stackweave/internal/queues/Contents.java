package io.stackweave.internal.queues;

import java.util.ArrayList;
import java.util.List;

/** What one look at a queue has seen. */
final class Contents {
  /** Some of its tasks, which stand for all. */
  final List<Long> tasks = new ArrayList<>();

  long length;

  /** What a reader should know about it, or empty. */
  String note = "";
}
