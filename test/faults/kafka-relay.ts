import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { LOOPBACK } from '../../adapters/network/free-ports';

/** As Kafka's replies name a broker: the host, and then the port in four bytes. */
function brokerAddress(port: number): Buffer {
  const bytes = Buffer.from(`${LOOPBACK}\0\0\0\0`);
  bytes.writeInt32BE(port, LOOPBACK.length);
  return bytes;
}

/** A way to the broker that can be cut. It passes for the broker, or clients would go round it. */
export async function startKafkaRelay(port: number, brokerPort: number): Promise<() => void> {
  const [real, own] = [brokerAddress(brokerPort), brokerAddress(port)];
  const sockets = new Set<Socket>();
  const server = createServer((client) => {
    const broker = connect(brokerPort, LOOPBACK);
    for (const socket of [client, broker]) {
      sockets.add(socket.on('error', () => undefined));
      socket.on('close', () => {
        sockets.delete(socket);
        client.destroy();
        broker.destroy();
      });
    }
    client.pipe(broker);
    broker.on('data', (reply) => {
      for (let at = reply.indexOf(real); at >= 0; at = reply.indexOf(real)) own.copy(reply, at);
      client.write(reply);
    });
  });
  await once(server.listen(port, LOOPBACK), 'listening');
  return () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
}
