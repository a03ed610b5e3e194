package shop.services;

/** Calls a public static method of the shop by a name such as {@code sales.Coupons/validate}. */
public final class Services {
  private Services() {}

  /** With no method after the class, it only initializes that. */
  public static String call(String name) throws ReflectiveOperationException {
    String[] parts = name.split("/", 2);
    Class<?> service = Class.forName("shop." + parts[0]);
    return parts.length == 1 ? "open" : String.valueOf(service.getMethod(parts[1]).invoke(null));
  }

  /** Runs one as a job, with no server. */
  public static void main(String[] arguments) throws ReflectiveOperationException {
    call(arguments[0].split("/", 2)[0]);
    System.out.println("The job has begun.");
    call(arguments[0]);
  }
}
