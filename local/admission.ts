// On AWS each request has a machine of its own. Here they share one, so the bodies in memory are bounded, and
// the other requests wait unread on their sockets.
import type { IncomingMessage } from 'node:http';
import { Semaphore } from 'async-mutex';
import { KB } from '../core/contract/limits';
import { MINUTE_MS } from '../core/time';

/** A poll or a chat message never waits behind uploads. */
const SMALL_BODY_BYTES = 64 * KB;

/** An admitted sender that stops sending gives its place up. */
const SILENCE_MS = MINUTE_MS;

/** At each release the semaphore counts through its whole room, which in bytes would take 50 ms. */
const weightOf = (bytes: number): number => Math.ceil(bytes / SMALL_BODY_BYTES);

export class Admission {
  private readonly room: Semaphore;

  /** No body counts for more than `maxBodyBytes`, and one of unknown length counts for that. */
  constructor(
    roomBytes: number,
    private readonly maxBodyBytes: number,
  ) {
    this.room = new Semaphore(weightOf(roomBytes));
  }

  /** Serves the request in its turn, once its body fits. */
  serve<Reply>(request: IncomingMessage, serve: () => Promise<Reply>): Promise<Reply> {
    const { 'content-length': length = 0, 'transfer-encoding': encoding } = request.headers;
    const bytes = encoding ? this.maxBodyBytes : Math.min(Number(length), this.maxBodyBytes);
    if (bytes <= SMALL_BODY_BYTES) return serve();
    return this.room.runExclusive(() => {
      if (request.destroyed) throw new Error('The caller has gone');
      const { socket } = request;
      socket.setTimeout(SILENCE_MS);
      request.once('end', () => socket.setTimeout(0));
      return serve();
    }, weightOf(bytes));
  }
}
