package io.stackweave.jmx.internal.beans;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanException;
import javax.management.MBeanInfo;
import javax.management.MBeanNotificationInfo;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanParameterInfo;
import javax.management.ReflectionException;
import javax.management.StandardMBean;
import org.jspecify.annotations.Nullable;

/**
 * An MXBean for a console that has none of our classes: it takes its words from {@link Described},
 * and throws only the JDK's exceptions. No two operations of its interface may share a name.
 */
class ConsoleBean extends StandardMBean {
  private static final int LONG_MESSAGE = 160;

  <T> ConsoleBean(T implementation, Class<T> type) {
    super(implementation, type, true);
  }

  @Override
  public @Nullable Object invoke(
      String operation, @Nullable Object @Nullable [] arguments, String @Nullable [] signature)
      throws MBeanException, ReflectionException {
    if (arguments != null && Arrays.asList(arguments).contains(null)) {
      throw new IllegalArgumentException(
          "An argument of " + operation + " is null; give a value, or an empty string");
    }
    try {
      return super.invoke(operation, arguments, signature);
    } catch (RuntimeException failure) {
      throw standard(failure);
    }
  }

  /** Drops our subclasses and every cause, which the client could not deserialize. */
  private static RuntimeException standard(RuntimeException failure) {
    String message = folded(String.valueOf(failure.getMessage()));
    RuntimeException plain;
    if (failure instanceof IllegalArgumentException) {
      plain = new IllegalArgumentException(message);
    } else if (failure instanceof IllegalStateException) {
      plain = new IllegalStateException(message);
    } else if (failure instanceof UncheckedIOException) {
      plain = new UncheckedIOException(message, new IOException(message));
    } else {
      plain = new IllegalStateException(failure.toString());
    }
    plain.setStackTrace(failure.getStackTrace());
    return plain;
  }

  /** JConsole's dialog does not wrap, and a long message would push its cure off the screen. */
  private static String folded(String message) {
    return message.length() > LONG_MESSAGE ? message.replaceAll("\\. (?=[A-Z])", ". \n") : message;
  }

  /** Reflection lists methods in no fixed order, and consoles show operations as they come. */
  @Override
  public MBeanInfo getMBeanInfo() {
    MBeanInfo info = super.getMBeanInfo();
    MBeanOperationInfo[] operations = info.getOperations();
    Arrays.sort(
        operations,
        Comparator.comparing(
                (MBeanOperationInfo each) ->
                    method(each.getName()).getAnnotation(Described.class).rank())
            .thenComparing(each -> each.getSignature().length > 0)
            .thenComparing(MBeanOperationInfo::getName));
    return new MBeanInfo(
        info.getClassName(),
        info.getDescription(),
        info.getAttributes(),
        null,
        operations,
        notifications(),
        info.getDescriptor());
  }

  MBeanNotificationInfo[] notifications() {
    return new MBeanNotificationInfo[0];
  }

  @Override
  protected String getDescription(MBeanInfo info) {
    return getMBeanInterface().getAnnotation(Described.class).value();
  }

  @Override
  protected String getDescription(MBeanAttributeInfo info) {
    return method((info.isIs() ? "is" : "get") + info.getName())
        .getAnnotation(Described.class)
        .value();
  }

  @Override
  protected String getDescription(MBeanOperationInfo info) {
    return method(info.getName()).getAnnotation(Described.class).value();
  }

  @Override
  protected int getImpact(MBeanOperationInfo info) {
    return method(info.getName()).getAnnotation(Described.class).impact();
  }

  @Override
  protected String getParameterName(MBeanOperationInfo info, MBeanParameterInfo unused, int index) {
    return method(info.getName()).getParameters()[index].getName();
  }

  @Override
  protected String getDescription(MBeanOperationInfo info, MBeanParameterInfo unused, int index) {
    return method(info.getName()).getParameters()[index].getAnnotation(Described.class).value();
  }

  private Method method(String name) {
    return Arrays.stream(getMBeanInterface().getMethods())
        .filter(method -> method.getName().equals(name))
        .findFirst()
        .orElseThrow();
  }
}
