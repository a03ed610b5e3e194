package io.stackweave.examples.spring;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** No code here knows of Stackweave: the starter and application.yaml are all that it takes. */
@SpringBootApplication
public class ReportApplication {
  public static void main(String[] arguments) {
    SpringApplication.run(ReportApplication.class, arguments);
  }
}
