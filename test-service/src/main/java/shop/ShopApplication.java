package shop;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.web.servlet.support.SpringBootServletInitializer;

/** Starts the shop, from a main method or as a WAR. */
@SpringBootApplication(proxyBeanMethods = false)
public class ShopApplication extends SpringBootServletInitializer {
  public static void main(String[] arguments) {
    String port =
        SpringApplication.run(ShopApplication.class, arguments)
            .getEnvironment()
            .getProperty("local.server.port");
    System.out.println("The shop is open on port " + port + ".");
  }
}
