package whiskrank.bridge;

import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/** The bridge's threads are daemons, so that they never keep a controller from exiting. */
final class Threads {
  private Threads() {}

  static Thread daemon(String name, Runnable body) {
    Thread thread = new Thread(body, "whiskrank-" + name);
    thread.setDaemon(true);
    return thread;
  }

  static ScheduledExecutorService timer(String name) {
    ScheduledThreadPoolExecutor timer =
        new ScheduledThreadPoolExecutor(1, body -> daemon(name, body));
    timer.setRemoveOnCancelPolicy(true);
    return timer;
  }
}
