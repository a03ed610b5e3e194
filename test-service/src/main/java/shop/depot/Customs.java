package shop.depot;

import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import shop.services.Partner;

/** Its partner takes seconds to answer, through the JDK's asynchronous client. */
public final class Customs {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private Customs() {}

  public static int declare() throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(Partner.uri(2_200)).timeout(Duration.ofSeconds(10)).build();
    return CLIENT.send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
  }
}
