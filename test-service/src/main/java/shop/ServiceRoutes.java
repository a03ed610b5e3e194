package shop;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import shop.services.Services;

/** The departments' services, as in {@code /do/sales.Coupons/validate}. */
@RestController
class ServiceRoutes {
  @GetMapping("/do/{*name}")
  String serve(@PathVariable String name) throws ReflectiveOperationException {
    return Services.call(name.substring(1));
  }
}
