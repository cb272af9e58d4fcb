import type { Socket } from 'node:net';
import pTimeout from 'p-timeout';
import { LIMITS } from '../../core/contract/limits';

/** clamd's own buffer has room for a path, and no more. */
const MAX_COMMAND_BYTES = 4096 + 8;

/** The client has stalled or gone, or has sent too much. The message is the condition. */
export class BrokenStream extends Error {}

export interface Command {
  name: string;
  /** What ends the reply. Undefined for a command without a prefix. */
  delimiter?: string;
}

/** Takes bytes from the socket only as they are needed, so memory does not grow with a file. */
export class Reader {
  private readonly chunks: AsyncIterator<Buffer>;
  private held: Buffer = Buffer.alloc(0);

  constructor(
    socket: Socket,
    private readonly silenceMs: number,
  ) {
    this.chunks = socket.iterator({ destroyOnReturn: false });
  }

  /** After `n` a command ends in a line break, and after `z` in a zero. Without either, it is one packet. */
  async command(): Promise<Command> {
    if (this.held.length === 0) await this.receive();
    const delimiter = { n: '\n', z: '\0' }[this.held.toString('latin1', 0, 1)];
    if (!delimiter)
      return { name: (await this.take(this.held.length)).toString('latin1').split(/\r?\n/)[0] ?? '' };
    while (!this.held.includes(delimiter)) {
      if (this.held.length > MAX_COMMAND_BYTES) return { name: '', delimiter };
      await this.receive();
    }
    const line = await this.take(this.held.indexOf(delimiter) + 1);
    return { name: line.toString('latin1').slice(1, -1).replace(/\r$/, ''), delimiter };
  }

  /** INSTREAM's bytes. Each chunk follows its length, and a length of zero ends them. */
  async *stream(): AsyncGenerator<Buffer> {
    for (let total = 0; ; ) {
      let left = (await this.take(4)).readUInt32BE();
      if (left === 0) return;
      total += left;
      if (total > LIMITS.fileBytes) throw new BrokenStream('size');
      while (left > 0) {
        const piece = await this.take(Math.min(left, this.held.length || 1));
        left -= piece.length;
        yield piece;
      }
    }
  }

  /** Closing a socket with unread bytes resets it, and the client would lose its answer. */
  async drain(): Promise<void> {
    for (const until = Date.now() + this.silenceMs; Date.now() < until; this.held = Buffer.alloc(0))
      await this.receive();
  }

  private async take(count: number): Promise<Buffer> {
    while (this.held.length < count) await this.receive();
    const taken = this.held.subarray(0, count);
    this.held = this.held.subarray(count);
    return taken;
  }

  private async receive(): Promise<void> {
    const next = await pTimeout(this.chunks.next(), { milliseconds: this.silenceMs }).catch(() => undefined);
    if (!next || next.done) throw new BrokenStream('incomplete');
    this.held = this.held.length > 0 ? Buffer.concat([this.held, next.value]) : next.value;
  }
}
