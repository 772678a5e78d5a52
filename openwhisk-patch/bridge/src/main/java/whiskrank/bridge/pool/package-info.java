/** An invoker's side: what its pool holds, and how it follows a keeper. It knows no policy. */
package whiskrank.bridge.pool;
