package io.stackweave.spring.internal.web;

import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.security.web.server.csrf.CsrfToken;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

final class ReactiveHeaders implements WebFilter {
  /** By name, since the class is there only with Spring Security. */
  private static final String TOKEN = "org.springframework.security.web.server.csrf.CsrfToken";

  private final EndpointPath endpoint;

  ReactiveHeaders(EndpointPath endpoint) {
    this.endpoint = endpoint;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    String path = exchange.getRequest().getPath().pathWithinApplication().value();
    ServerHttpResponse response = exchange.getResponse();
    if (!endpoint.covers(path)) {
      return chain.filter(exchange);
    }
    HttpHeaders headers = response.getHeaders();
    if (endpoint.isBaseWithSlash(path)) {
      response.setStatusCode(HttpStatus.TEMPORARY_REDIRECT);
      headers.set(HttpHeaders.LOCATION, endpoint.withoutSlash());
      return response.setComplete();
    }
    EndpointPath.forbidCaching(headers::add);
    Mono<Object> token = exchange.getAttribute(TOKEN);
    if (token == null
        || exchange.getRequest().getHeaders().getFirst(EndpointPath.FROM_PAGE) == null) {
      return chain.filter(exchange);
    }
    return token
        .doOnNext(found -> tell(headers, found))
        .then(Mono.defer(() -> chain.filter(exchange)));
  }

  private static void tell(HttpHeaders headers, Object found) {
    CsrfToken token = (CsrfToken) found;
    EndpointPath.tellCsrfToken(headers::add, token.getHeaderName(), token.getToken());
  }
}
