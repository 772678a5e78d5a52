/** What the controller and the agent write to each other through Redis, and the values in it. */
package whiskrank.bridge.protocol;
