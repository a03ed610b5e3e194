package io.stackweave.internal.output.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Event;
import io.stackweave.internal.definitions.ClassOrigin;
import io.stackweave.internal.definitions.ClassOrigin.Owner;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.Examples;
import io.stackweave.internal.output.FormatRequest;
import io.stackweave.internal.output.ProfileBuilder;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.otf2.Otf2Archive;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OwnersTest {
  /** A WAR with a second module of its own, in a server whose main class comes from a jar. */
  private static final Recording WAR =
      of(
          frame("javax.crypto.Cipher.doFinal", Owner.JDK, "java.base"),
          frame("org.h2.Driver.connect", Owner.LIBRARY, "WEB-INF/lib/h2.jar"),
          frame("com.shop.core.Prices.find", Owner.LIBRARY, "WEB-INF/lib/shop-core.jar"),
          frame("com.shop.web.Cart.get", Owner.APPLICATION, "WEB-INF/classes/"),
          frame("javax.servlet.HttpServlet.service", Owner.LIBRARY, "servlet-api.jar"),
          frame("org.apache.catalina.Valve.invoke", Owner.APPLICATION, "catalina.jar"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "'' | Prices.find Cart.get",
        "app=org.h2 | Driver.connect",
        "app=org.h | ''",
        "app=com.shop.web.*, org/h2/ | Driver.connect Cart.get",
        "app=com.shop.core.Prices app=javax.crypto | Cipher.doFinal Prices.find",
        "APP = shop-*.jar | Prices.find"
      })
  void theApplicationIsItsOwnClassesAndItsOtherModulesUnlessItIsNamed(String options, String own) {
    assertThat(application(FormatRequest.parse("text " + options).select(WAR))).isEqualTo(own);
  }

  @Test
  void aNameThatFitsNothingIsTold() {
    assertThat(new RecordedCapture(WAR).render("text app=com.shpo"))
        .contains("# No method of the capture is in \"com.shpo\"");
  }

  @Test
  void withoutOriginsTheJdkIsKnownByItsModulesPackages() {
    Recording foreign =
        of(
            Examples.java("com.sun.crypto.provider.DESCrypt.encrypt"),
            Examples.java("org.w3c.dom.Node.get"),
            Examples.java("javax.crypto.Cipher.doFinal"),
            Examples.java("com.sun.shop.Xml.seal"));
    assertThat(application(foreign)).isEqualTo("Xml.seal");
  }

  @Test
  void anArchiveKeepsTheOriginsAndWhatWasNamed(@TempDir Path folder) throws IOException {
    RecordedCapture capture = new RecordedCapture(WAR);

    assertThat(Otf2Archive.readCapture(capture.save("otf2", folder))).isEqualTo(capture);
    assertThat(Otf2Archive.readCapture(capture.save("otf2 app=org.h2", folder)).render("text"))
        .contains("100.0%  org.h2.Driver.connect (App.java:7) -> javax.crypto.Cipher.doFinal");
    assertThat(capture.render("json"))
        .contains("\"owner\":\"library\",\"source\":\"catalina.jar\"");
  }

  private static String application(Recording recording) {
    List<Frame> stack = recording.definitions().stack(recording.samples().get(0).context());
    return String.join(
        " ", stack.stream().filter(Code::isApplication).map(Code::shortName).toList());
  }

  private static Frame frame(String name, Owner owner, String source) {
    return Examples.java(name).withOrigin(new ClassOrigin(owner, source));
  }

  private static Recording of(Frame... stack) {
    return new ProfileBuilder(Event.CPU, 1000)
        .add("main", 0, 1, ThreadState.RUNNABLE, List.of(stack))
        .build();
  }
}
