package shop.sales;

import java.util.regex.Pattern;

/** Its pattern backtracks on a code that nearly matches. */
public final class Coupons {
  private static final Pattern CODE = Pattern.compile("(\\w{1,8}-?){1,12}#\\d");

  private Coupons() {}

  public static boolean validate() {
    return CODE.matcher("WINTERSALE2027FORFRIENDS").matches();
  }
}
