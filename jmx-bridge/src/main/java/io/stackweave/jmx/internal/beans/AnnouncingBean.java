package io.stackweave.jmx.internal.beans;

import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.Diagnosis;
import java.util.concurrent.atomic.AtomicLong;
import javax.management.ListenerNotFoundException;
import javax.management.MBeanNotificationInfo;
import javax.management.Notification;
import javax.management.NotificationBroadcasterSupport;
import javax.management.NotificationEmitter;
import javax.management.NotificationFilter;
import javax.management.NotificationListener;
import javax.management.ObjectName;

/**
 * The Profiler MBean as it is registered: it also announces each finished capture and diagnosis.
 */
final class AnnouncingBean extends ConsoleBean implements NotificationEmitter, CaptureListener {
  private static final String FINISHED = "stackweave.capture.finished";
  private static final String DIAGNOSED = "stackweave.diagnosis.finished";

  private final ObjectName name;
  private final AtomicLong sequence = new AtomicLong();
  private final NotificationBroadcasterSupport listeners = new NotificationBroadcasterSupport();

  AnnouncingBean(ProfilerMXBean profiler, ObjectName name) {
    super(profiler, ProfilerMXBean.class);
    this.name = name;
  }

  @Override
  public void captureFinished(Capture capture) {
    Notification notification =
        new Notification(FINISHED, name, sequence.incrementAndGet(), CaptureRow.of(capture).line());
    notification.setUserData(capture.id());
    listeners.sendNotification(notification);
  }

  void diagnosed(Diagnosis diagnosis) {
    Notification notification =
        new Notification(DIAGNOSED, name, sequence.incrementAndGet(), diagnosis.headline());
    notification.setUserData(diagnosis.render("json"));
    listeners.sendNotification(notification);
  }

  @Override
  MBeanNotificationInfo[] notifications() {
    return new MBeanNotificationInfo[] {
      new MBeanNotificationInfo(
          new String[] {FINISHED},
          Notification.class.getName(),
          "A capture has finished; the user data is its id"),
      new MBeanNotificationInfo(
          new String[] {DIAGNOSED},
          Notification.class.getName(),
          "A diagnosis has finished; the message is its cause, and the user data its JSON")
    };
  }

  @Override
  public MBeanNotificationInfo[] getNotificationInfo() {
    return notifications();
  }

  @Override
  public void addNotificationListener(
      NotificationListener listener, NotificationFilter filter, Object handback) {
    listeners.addNotificationListener(listener, filter, handback);
  }

  @Override
  public void removeNotificationListener(NotificationListener listener)
      throws ListenerNotFoundException {
    listeners.removeNotificationListener(listener);
  }

  @Override
  public void removeNotificationListener(
      NotificationListener listener, NotificationFilter filter, Object handback)
      throws ListenerNotFoundException {
    listeners.removeNotificationListener(listener, filter, handback);
  }
}
