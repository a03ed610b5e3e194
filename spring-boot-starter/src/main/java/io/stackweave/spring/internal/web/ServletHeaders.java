package io.stackweave.spring.internal.web;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Objects;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.web.filter.OncePerRequestFilter;

final class ServletHeaders extends OncePerRequestFilter {
  /** By name, since the class is there only with Spring Security. */
  private static final String TOKEN = "org.springframework.security.web.csrf.CsrfToken";

  private final EndpointPath endpoint;

  ServletHeaders(EndpointPath endpoint) {
    this.endpoint = endpoint;
  }

  @Override
  protected boolean shouldNotFilter(HttpServletRequest request) {
    return !endpoint.covers(path(request));
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (endpoint.isBaseWithSlash(path(request))) {
      response.setStatus(HttpStatus.TEMPORARY_REDIRECT.value());
      response.setHeader(HttpHeaders.LOCATION, endpoint.withoutSlash());
      return;
    }
    EndpointPath.forbidCaching(response::addHeader);
    if (request.getHeader(EndpointPath.FROM_PAGE) != null && request.getAttribute(TOKEN) != null) {
      CsrfToken token = (CsrfToken) request.getAttribute(TOKEN);
      EndpointPath.tellCsrfToken(response::addHeader, token.getHeaderName(), token.getToken());
    }
    chain.doFilter(request, response);
  }

  /** Within the dispatcher servlet, wherever that is mapped. */
  private static String path(HttpServletRequest request) {
    return Objects.requireNonNullElse(request.getPathInfo(), request.getServletPath());
  }
}
