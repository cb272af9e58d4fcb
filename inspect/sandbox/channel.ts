// One JSON message a line. Node's own channel to a child would buffer a message of any length.
import type { Readable, Writable } from 'node:stream';

/** The sandbox's jobs come on its standard input, and it replies here. A parser may print to the usual two. */
export const REPLY_FD = 3;

export const sendLine = (to: Writable, message: unknown): void =>
  void to.write(`${JSON.stringify(message)}\n`);

/** After a line of more than `maxBytes`, it reads no more. */
export function readLines(
  from: Readable,
  onLine: (line: string) => void,
  limit?: { maxBytes: number; onTooLong(): void },
): void {
  let [pending, pendingBytes]: [Buffer[], number] = [[], 0];
  from.on('data', (chunk: Buffer) => {
    let start = 0;
    for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n', start)) {
      const line = Buffer.concat([...pending, chunk.subarray(start, end)]).toString();
      [pending, pendingBytes, start] = [[], 0, end + 1];
      onLine(line);
    }
    pending.push(chunk.subarray(start));
    pendingBytes += chunk.length - start;
    if (!limit || pendingBytes <= limit.maxBytes) return;
    from.destroy();
    limit.onTooLong();
  });
}
