package io.stackweave.agent.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.JsonParser;
import io.stackweave.agent.Jmx.ProfilerMXBean;
import io.stackweave.testing.Shop;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;

/** A way to the profiler in the shop. All of them see the same captures. */
interface Way {
  long start(Map<String, Object> options);

  void stop(long id);

  /** Returns the file, which may be the one that is offered. */
  Path fetch(long id, String format, Path offered) throws IOException;

  record Actuator(Shop shop) implements Way {
    static final String PATH = "/actuator/stackweave";

    @Override
    public long start(Map<String, Object> options) {
      String answer = new String(shop.send("POST", PATH, new Gson().toJson(options)), UTF_8);
      return JsonParser.parseString(answer).getAsJsonObject().get("id").getAsLong();
    }

    @Override
    public void stop(long id) {
      shop.send("DELETE", PATH + "/captures/" + id, "");
    }

    @Override
    public Path fetch(long id, String format, Path offered) throws IOException {
      String path = PATH + "/captures/" + id + "?wait=true&format=" + encode(format);
      return Files.write(offered, shop.send("GET", path, ""));
    }

    void export(long id) {
      shop.send("POST", PATH + "/captures/" + id + "/export", "{}");
    }
  }

  record MBean(ProfilerMXBean profiler) implements Way {
    @Override
    public long start(Map<String, Object> options) {
      return profiler.start(asText(options));
    }

    @Override
    public void stop(long id) {
      profiler.stop(id);
    }

    @Override
    public Path fetch(long id, String format, Path offered) throws IOException {
      return Files.write(offered, profiler.download(id, format));
    }
  }

  record JavaApi(Shop shop) implements Way {
    @Override
    public long start(Map<String, Object> options) {
      return Long.parseLong(shop.get("/profiler/start?options=" + encode(asText(options))));
    }

    @Override
    public void stop(long id) {
      shop.get("/profiler/stop?id=" + id);
    }

    @Override
    public Path fetch(long id, String format, Path offered) {
      return Path.of(shop.get("/profiler/save?id=" + id + "&format=" + encode(format)));
    }
  }

  private static String asText(Map<String, Object> options) {
    return options.entrySet().stream().map(String::valueOf).collect(Collectors.joining(" "));
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8);
  }
}
