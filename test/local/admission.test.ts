import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { MB } from '../../core/contract/limits';
import { Admission } from '../../local/admission';
import { closeServer, listenOnLoopback } from '../../local/loopback';
import { waitFor } from '../support/wait-for';

test('bodies that do not fit wait unread and get their turn, and a small request passes them', async () => {
  const admission = new Admission(7 * MB, 6 * MB);
  const [arrived, held] = [[], []];
  const server = createServer((request, response) => {
    arrived.push(request);
    void admission.serve(request, async () => {
      const { length } = await buffer(request);
      if (length > MB) await new Promise((release) => held.push(release));
      response.end(String(length));
    });
  });
  const url = await listenOnLoopback(server, 0);
  const post = (bytes) =>
    fetch(url, { method: 'POST', body: Buffer.alloc(bytes) }).then((answer) => answer.json());

  const uploads = Promise.all(Array.from({ length: 6 }, () => post(3 * MB)));
  await waitFor(() => arrived.length === 6 && held.length === 2);
  expect(await post(10)).toBe(10);
  expect(arrived.filter(({ socket }) => socket.bytesRead > MB)).toHaveLength(2);

  for (let served = 0; served < 6; served++) (await waitFor(() => held.shift()))();
  expect(await uploads).toEqual(Array(6).fill(3 * MB));
  await closeServer(server);
});
