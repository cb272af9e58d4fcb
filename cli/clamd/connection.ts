// One client's commands, as clamd's session.c and server-th.c take them.

import type { Socket } from 'node:net';
import { version } from 'scangate/package.json';
import { found } from './answer';
import { type BrokenStream, Reader } from './reader';

/** Resolves to what follows `stream: `, and never rejects. */
export type ScanStream = (bytes: AsyncIterable<Buffer>, signal: AbortSignal) => Promise<string>;

const VERSION = `ClamAV Scangate-${version}`;
const REPLIES = new Map([
  ['PING', 'PONG'],
  ['VERSION', VERSION],
  ['VERSIONCOMMANDS', `${VERSION}| COMMANDS: PING VERSIONCOMMANDS VERSION END IDSESSION INSTREAM`],
]);

/** `isWhole` if the next bytes are a command. */
async function answerStream(reader: Reader, scan: ScanStream, signal: AbortSignal) {
  let [isWhole, broken] = [false, ''];
  async function* bytes() {
    try {
      yield* reader.stream();
      isWhole = true;
    } catch (error) {
      broken = (error as BrokenStream).message;
      throw error;
    }
  }
  const answer = await scan(bytes(), signal);
  // An uploader can cause either, so neither is an ERROR.
  return { answer: broken ? found(`Scangate.${broken}`) : answer, isWhole };
}

async function converse(
  socket: Socket,
  reader: Reader,
  scan: ScanStream,
  signal: AbortSignal,
): Promise<void> {
  // Only in a session does a client send more than one command, and each reply then has its command's number.
  for (let number = 0; ; number++) {
    const { name, delimiter } = await reader.command();
    const reply = (text: string) =>
      new Promise((resolve) =>
        socket.write(`${number > 0 ? `${number}: ` : ''}${text}${delimiter ?? '\n'}`, resolve),
      );
    if (name === 'IDSESSION' && delimiter && number === 0) continue;
    if (name === 'END' && number > 0) return;
    const isStream = name === 'INSTREAM' && delimiter;
    if (isStream) {
      const { answer, isWhole } = await answerStream(reader, scan, signal);
      await reply(`stream: ${answer}`);
      if (!isWhole) return;
    } else if (REPLIES.has(name)) await reply(REPLIES.get(name) as string);
    else
      return void (await reply(
        /^(\w*SCAN |FILDES$)/.test(name) ? 'Scangate reads no path. Use INSTREAM. ERROR' : 'UNKNOWN COMMAND',
      ));
    if (number === 0) return;
  }
}

export async function serveConnection(socket: Socket, scan: ScanStream, silenceMs: number): Promise<void> {
  const closed = new AbortController();
  socket.on('error', () => {}).on('close', () => closed.abort());
  const reader = new Reader(socket, silenceMs);
  await converse(socket, reader, scan, closed.signal).catch(() => socket.write('COMMAND READ TIMED OUT\n'));
  socket.end();
  await reader.drain().catch(() => {});
  socket.destroy();
}
