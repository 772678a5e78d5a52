/** The connections to Redis, and the threads that keep and use them. */
package whiskrank.bridge.redis;
