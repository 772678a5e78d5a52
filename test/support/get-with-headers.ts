import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { LOOPBACK } from '../../adapters/network/free-ports';

/** A GET to loopback with these header lines and no others, which `fetch` would not allow. */
export async function getWithHeaders(port: number, path: string, ...headers: string[]) {
  const socket = connect(port, LOOPBACK);
  socket.write([`GET ${path} HTTP/1.0`, ...headers, '', ''].join('\r\n'));
  const [head, body] = (await text(socket)).split('\r\n\r\n');
  return { status: Number(head.split(' ')[1]), body };
}
