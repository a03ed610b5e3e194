package io.stackweave.internal.output.otlp;

import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.output.otlp.SampleLabels.Subject;
import io.stackweave.internal.output.protobuf.Message;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A bounded run of samples. Each stack, attribute set and link gets one total and no timestamps:
 * Pyroscope reads no other shape for wall time, nor for weighted CPU samples.
 */
final class Batch {
  /** Pyroscope refuses a profile with more. */
  static final int MAX_SAMPLES = 16_000;

  // What a store that, as pprof does, spells out each sample takes beyond our own encoding.
  private static final int SAMPLE_BYTES = 24;
  private static final int LABEL_BYTES = 10;
  private static final int LINK_BYTES = 48;

  /** A sample takes a few hundred bytes of heap here, so a small batch must hold few. */
  private static final int BYTES_PER_SAMPLE_ALLOWED = 96;

  private record Identity(int stack, List<Integer> attributes, int link) {}

  private final Dictionary dictionary;
  private final SampleLabels labels;
  private final int maxBytes;
  private final int maxSamples;
  private final Map<Identity, Long> totals = new LinkedHashMap<>();
  private final Map<Subject, List<Integer>> attributeSets = new HashMap<>();
  private long sampleBytes;

  Batch(Dictionary dictionary, SampleLabels labels, int maxBytes) {
    this.dictionary = dictionary;
    this.labels = labels;
    this.maxBytes = maxBytes;
    this.maxSamples = Math.min(MAX_SAMPLES, maxBytes / BYTES_PER_SAMPLE_ALLOWED);
  }

  /** With its dictionary, and with both encoded. */
  static long heapNeeded(int maxBytes) {
    return 6L * maxBytes;
  }

  void add(Sample sample) {
    Dictionary.Stack stack = dictionary.stack(sample.context());
    List<Integer> attributes = attributeSets.computeIfAbsent(labels.subject(sample), this::intern);
    int before = totals.size();
    totals.merge(
        new Identity(stack.index(), attributes, dictionary.link(sample.span())),
        sample.weight(),
        Long::sum);
    if (totals.size() > before) {
      sampleBytes += SAMPLE_BYTES + 2L * stack.depth() + (long) LABEL_BYTES * attributes.size();
      sampleBytes += sample.span() == null ? 0 : LINK_BYTES;
    }
  }

  boolean full() {
    return Math.max(totals.size(), dictionary.contexts()) >= maxSamples
        || storedBytes() >= maxBytes;
  }

  /** No less than its size in a store, which is what a store's limits on size and rate count. */
  long storedBytes() {
    return dictionary.size() + sampleBytes;
  }

  /** The samples, as fields of a Profile, with each weight multiplied by the scale. */
  Message encode(long scale) {
    Message samples = new Message();
    totals.forEach(
        (identity, weight) ->
            samples.message(
                2,
                new Message()
                    .number(1, identity.stack())
                    .numbers(2, identity.attributes().stream().mapToLong(index -> index).toArray())
                    .number(3, identity.link())
                    .numbers(4, weight * scale)));
    return samples;
  }

  private List<Integer> intern(Subject subject) {
    return labels.of(subject).entrySet().stream()
        .map(label -> dictionary.attribute(label.getKey(), Values.forLabel(label.getValue())))
        .toList();
  }
}
