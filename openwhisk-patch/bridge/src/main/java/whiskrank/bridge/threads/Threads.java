package whiskrank.bridge.threads;

import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/**
 * Makes the bridge's threads. They are daemons, so that they never keep a controller from exiting.
 */
public final class Threads {
  private Threads() {}

  public static Thread daemon(String name, Runnable body) {
    Thread thread = new Thread(body, "whiskrank-" + name);
    thread.setDaemon(true);
    return thread;
  }

  public static ScheduledExecutorService timer(String name) {
    ScheduledThreadPoolExecutor timer =
        new ScheduledThreadPoolExecutor(1, body -> daemon(name, body));
    timer.setRemoveOnCancelPolicy(true);
    return timer;
  }
}
