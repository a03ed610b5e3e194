package shop;

import io.stackweave.CaptureOptions;
import io.stackweave.Stackweave;
import java.nio.file.Path;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The application's own use of the Java API, where the starter is there. */
@RestController
@ConditionalOnClass(name = "io.stackweave.Stackweave")
class ProfilerRoutes {
  private final Stackweave stackweave;

  ProfilerRoutes(Stackweave stackweave) {
    this.stackweave = stackweave;
  }

  @GetMapping("/profiler/start")
  long start(@RequestParam String options) {
    return stackweave.start(CaptureOptions.parse(options));
  }

  @GetMapping("/profiler/stop")
  void stop(@RequestParam long id) {
    stackweave.stop(id);
  }

  /** Waits for the capture's end, and gives the path of the file. */
  @GetMapping("/profiler/save")
  String save(@RequestParam long id, @RequestParam String format) throws Exception {
    Path file = stackweave.await(id).save(format, stackweave.outputDirectory());
    return file.toString();
  }
}
