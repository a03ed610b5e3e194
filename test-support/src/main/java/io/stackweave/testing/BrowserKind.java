package io.stackweave.testing;

import com.sun.security.auth.module.UnixSystem;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** How each browser is started: headless, with a new profile, and unable to look up any host. */
public enum BrowserKind {
  CHROMIUM("successfully on port (\\d+)\\.") {
    @Override
    Command driver(Path folder) {
      return Command.of(Oracles.program("chromedriver"), "--port=0");
    }

    @Override
    Map<String, Object> capabilities(Path folder, boolean dark) {
      List<String> flags =
          new ArrayList<>(
              List.of(
                  "--headless",
                  "--disable-gpu",
                  "--disable-quic",
                  "--no-first-run",
                  "--disable-background-networking",
                  "--disable-component-update",
                  "--disable-sync",
                  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
                  "--blink-settings=preferredColorScheme=" + (dark ? 0 : 1),
                  "--user-data-dir=" + folder));
      if (new UnixSystem().getUid() == 0) {
        flags.add("--no-sandbox"); // Chromium does not start as root without it.
      }
      return Map.of(
          "goog:chromeOptions",
          Map.of(
              "binary",
              Oracles.program("chromium").toString(),
              "args",
              flags,
              "prefs",
              Map.of("download.default_directory", downloads(folder).toString())),
          "goog:loggingPrefs",
          Map.of("browser", "ALL"));
    }
  },

  FIREFOX("Listening on 127\\.0\\.0\\.1:(\\d+)") {
    @Override
    Command driver(Path folder) {
      return Command.of(Oracles.program("geckodriver"), "--port=0", "--websocket-port=0")
          .with("--profile-root", folder)
          .env("HOME", folder);
    }

    @Override
    Map<String, Object> capabilities(Path folder, boolean dark) {
      Map<String, Object> preferences =
          Map.ofEntries(
              Map.entry("network.dns.disabled", true),
              Map.entry("network.trr.mode", 5),
              Map.entry("network.proxy.type", 0),
              Map.entry("network.captive-portal-service.enabled", false),
              Map.entry("network.connectivity-service.enabled", false),
              Map.entry("dom.ipc.processPrelaunch.enabled", false),
              Map.entry("devtools.console.stdout.content", true),
              Map.entry("browser.download.folderList", 2),
              Map.entry("browser.download.dir", downloads(folder).toString()),
              Map.entry("browser.download.alwaysOpenPanel", false),
              Map.entry("layout.css.prefers-color-scheme.content-override", dark ? 0 : 1));
      String program = Oracles.program("firefox-esr").toString();
      return Map.of(
          "webSocketUrl",
          true,
          "moz:firefoxOptions",
          Map.of("binary", program, "args", List.of("-headless"), "prefs", preferences));
    }
  };

  /** Finds the driver's port in what it prints. */
  final String portPattern;

  BrowserKind(String portPattern) {
    this.portPattern = portPattern;
  }

  /**
   * The windows to test in: a narrow one for each browser, or as in {@code
   * -Dpages.widths=390,1400}.
   */
  public List<Integer> widths() {
    String widths = System.getProperty("pages.widths", this == CHROMIUM ? "390" : "1000");
    return Stream.of(widths.split(",", -1)).map(Integer::valueOf).toList();
  }

  static Path downloads(Path folder) {
    return folder.resolve("downloads").toAbsolutePath();
  }

  abstract Command driver(Path folder);

  abstract Map<String, Object> capabilities(Path folder, boolean dark);
}
