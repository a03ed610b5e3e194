package shop.container;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;
import org.apache.catalina.webresources.DirResourceSet;
import org.apache.catalina.webresources.StandardRoot;

/** Deploys a WAR as a stand-alone Tomcat does: unpacked, and in a class loader of its own. */
public final class Container {
  private Container() {}

  /** Takes the WAR, and then any folders whose jars count as part of its WEB-INF/lib. */
  public static void main(String[] arguments) throws IOException, LifecycleException {
    Path base = Files.createTempDirectory("tomcat");
    Files.createDirectory(base.resolve("webapps"));
    Tomcat tomcat = new Tomcat();
    tomcat.setBaseDir(base.toString());
    tomcat.setSilent(true);
    tomcat.setPort(Integer.getInteger("server.port", 8080));
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    // The default web.xml asks for JSP, which the shop does not have.
    tomcat.setAddDefaultWebXmlToWebapp(false);

    Context context = tomcat.addWebapp("", absolute(arguments[0]));
    StandardRoot resources = new StandardRoot(context);
    for (int i = 1; i < arguments.length; i++) {
      resources.addPostResources(
          new DirResourceSet(resources, "/WEB-INF/lib", absolute(arguments[i]), "/"));
    }
    context.setResources(resources);
    // The shop has no annotated servlets, and the search for them takes seconds.
    context.getJarScanner().setJarScanFilter((type, name) -> name.startsWith("spring-web-"));

    tomcat.start();
    System.out.println("The shop is open on port " + tomcat.getConnector().getLocalPort() + ".");
    tomcat.getServer().await();
  }

  private static String absolute(String path) {
    return Path.of(path).toAbsolutePath().toString();
  }
}
