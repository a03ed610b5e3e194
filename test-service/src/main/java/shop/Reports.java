package shop;

import java.io.FileInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Leaks threads and descriptors, ten at a time. */
@RestController
class Reports {
  private static final int AT_ONCE = 10, MAX_LEAKED = 500;

  private final List<AutoCloseable> leaked = new ArrayList<>();

  /** Never shuts its executors down. */
  @GetMapping("/report/leak-threads")
  synchronized int start() {
    for (int i = 0; i < AT_ONCE; i++) {
      checkRoom();
      ExecutorService writer = Executors.newFixedThreadPool(1);
      writer.execute(() -> Truth.add("Reports.start", "written", 1));
      leaked.add(writer::shutdown);
      Truth.add("Reports.start", "threads", 1);
    }
    return leaked.size();
  }

  /** Never closes its files. */
  @GetMapping("/report/leak-files")
  synchronized int open() throws IOException {
    for (int i = 0; i < AT_ONCE; i++) {
      checkRoom();
      leaked.add(new FileInputStream("/dev/null"));
      Truth.add("Reports.open", "descriptors", 1);
    }
    return leaked.size();
  }

  @GetMapping("/report/forget")
  synchronized void forget() throws Exception {
    for (AutoCloseable one : leaked) {
      one.close();
    }
    leaked.clear();
  }

  private void checkRoom() {
    if (leaked.size() == MAX_LEAKED) {
      throw new IllegalStateException(MAX_LEAKED + " have leaked; call /report/forget");
    }
  }
}
