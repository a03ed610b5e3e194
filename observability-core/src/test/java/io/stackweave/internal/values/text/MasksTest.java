package io.stackweave.internal.values.text;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.values.text.Shown.Secret;
import io.stackweave.internal.values.text.Shown.Text;
import io.stackweave.internal.values.text.Shown.Word;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MasksTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          amqp://guest:p@ss@queue:5672/a@b        | amqp://*@queue:5672/a@b
          jdbc:postgresql://db/x?password=a1&ssl  | jdbc:postgresql://db/x?password=*&ssl
          jdbc:sqlserver://db;PWD={a;1};user=sa   | jdbc:sqlserver://db;PWD={*};user=sa
          redis://:a/b?c@cache:6379               | redis://*@cache:6379
          jdbc:oracle:thin:scott/tiger@db:1521    | jdbc:oracle:thin:*@db:1521
          {'a': 1, 'client_secret': 'x y'}        | {'a': 1, 'client_secret': '*'}
          Authorization: Basic YTpi               | Authorization: *
          Bearer eyJhbGciOi.e30.x                 | Bearer *
          ALTER USER a IDENTIFIED BY 'x'          | ALTER USER a IDENTIFIED BY '*'
          WHERE token = ? AND id = 7              | WHERE token = ? AND id = 7
          https://example.org:443/@me?page=2      | https://example.org:443/@me?page=2
          """)
  void credentialsInTextAreMasked(String text, String expected) {
    assertThat(written(new Text(text)))
        .containsExactly('"' + expected.replace("*", Masks.MASK) + '"');
  }

  @Test
  void aSecretIsMaskedBeforeItIsMetAndAtTheCut() {
    String padding = "x".repeat(Masks.LONGEST - 3);

    assertThat(
            written(
                new Text(padding + "hunter22!"),
                Shown.wrapped("Key", new Text("hunter22")),
                new Secret(new Text("hunter22"), true)))
        .containsExactly(
            '"' + padding + "<masked>\"... (306 characters)", "Key(<masked>)", "<masked>");
  }

  @Test
  void aSecretThatTellsNothingMasksNothingElse() {
    assertThat(
            written(
                new Secret(Shown.NULL, true),
                new Secret(new Word("7"), true),
                new Secret(new Text("a"), true),
                new Word("7"),
                new Text("banana")))
        .containsExactly("null", "<masked>", "<masked>", "7", "\"banana\"");
  }

  @Test
  void textCannotBreakItsLine() {
    assertThat(written(new Text("a\n\tat b\"\\\u001b\u2028\ud800")))
        .containsExactly("\"a\\n\\tat b\\\"\\\\\\u001b\\u2028\\ud800\"");
  }

  private static List<String> written(Shown... values) {
    Masks masks = new Masks();
    Stream.of(values).forEach(masks::learn);
    return Stream.of(values).map(masks::write).toList();
  }
}
