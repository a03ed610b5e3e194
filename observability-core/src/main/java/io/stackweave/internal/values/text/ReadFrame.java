package io.stackweave.internal.values.text;

import io.stackweave.internal.definitions.Values;
import io.stackweave.internal.values.text.Shown.Word;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The values of one frame, before they are masked. */
record ReadFrame(String method, List<Named> variables) {
  /** An object is read once, so two are compared by identity, which costs least. */
  record Named(String name, Shown value) {
    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean equals(@Nullable Object other) {
      return other instanceof Named that
          && name.equals(that.name)
          && (value == that.value || (value instanceof Word && value.equals(that.value)));
    }

    @Override
    public int hashCode() {
      return value instanceof Word word ? word.text().hashCode() : System.identityHashCode(value);
    }
  }

  void learnInto(Masks masks) {
    variables.forEach(variable -> masks.learn(variable.value));
  }

  Values.Scope write(Masks masks) {
    List<Values.Variable> written = new ArrayList<>(variables.size());
    for (Named variable : variables) {
      written.add(
          new Values.Variable(Literals.escaped(variable.name), masks.write(variable.value)));
    }
    return new Values.Scope(method, written);
  }
}
