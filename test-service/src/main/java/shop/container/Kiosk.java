package shop.container;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import shop.services.Services;

/** The departments' services on Tomcat alone, which starts in a fraction of Spring's time. */
public final class Kiosk extends HttpServlet {
  private static final long serialVersionUID = 1;

  public static void main(String[] arguments) throws LifecycleException {
    Tomcat tomcat = new Tomcat();
    tomcat.setBaseDir(System.getProperty("java.io.tmpdir"));
    tomcat.setSilent(true);
    tomcat.setPort(0);
    Connector connector = tomcat.getConnector();
    connector.setProperty("address", "127.0.0.1");
    connector.setProperty("useVirtualThreads", System.getProperty("shop.virtual", "false"));
    Context context = tomcat.addContext("", null);
    Tomcat.addServlet(context, "services", new Kiosk()).addMapping("/do/*");
    tomcat.start();
    System.out.println("The shop is open on port " + connector.getLocalPort() + ".");
    tomcat.getServer().await();
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    try {
      response.getWriter().print(Services.call(request.getPathInfo().substring(1)));
    } catch (ReflectiveOperationException e) {
      throw new ServletException(e);
    }
  }
}
