package whiskrank.bridge.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import whiskrank.bridge.threads.Threads;

/**
 * Finds a host's addresses within a deadline, or gives the last ones found. A stopped container has
 * no name, and the JVM can take 20 s to learn that, and then remembers it for 10 s more.
 */
final class HostLookup {
  private static final long WAIT_MS = 250;

  private final Callable<InetAddress[]> nameService;
  private FutureTask<InetAddress[]> lookup;
  private volatile InetAddress[] lastFound;
  private int passedOver;

  HostLookup(Callable<InetAddress[]> nameService) {
    this.nameService = nameService;
  }

  /** Only one thread may call this. At most one query to the name service runs at a time. */
  InetAddress[] addresses() throws UnknownHostException, InterruptedException {
    InetAddress[] addresses = find().clone();
    Collections.rotate(Arrays.asList(addresses), -passedOver);
    return addresses;
  }

  /** Puts the first address last, since a name may list a demoted primary before the new one. */
  void preferNext() {
    passedOver++;
  }

  private InetAddress[] find() throws UnknownHostException, InterruptedException {
    if (lookup == null || lookup.isDone()) {
      lookup = new FutureTask<>(() -> lastFound = nameService.call());
      Threads.daemon("lookup", lookup).start();
    }
    try {
      return lookup.get(WAIT_MS, MILLISECONDS);
    } catch (ExecutionException | TimeoutException notFound) {
      if (lastFound == null) {
        throw new UnknownHostException("its name was not found");
      }
      return lastFound;
    }
  }
}
