import type { WriteStream } from 'node:tty';

const WIDTH = 20;

/** One line at the foot of a terminal. In a pipe it writes nothing. */
export class ProgressBar {
  /** For each file under way, the share of it that has been sent. */
  private readonly sent = new Map<object, number>();
  private ended = 0;
  private shown = '';

  constructor(
    private readonly stream: WriteStream,
    private readonly total: number,
  ) {}

  update(file: object, share: number): void {
    this.sent.set(file, share);
    this.draw();
  }

  end(file: object): void {
    this.sent.delete(file);
    this.ended++;
    this.draw();
  }

  /** Call it before printing anything else. */
  clear(): void {
    if (this.shown) this.stream.write('\r\x1b[K');
    this.shown = '';
  }

  draw(): void {
    if (!this.stream.isTTY || process.env.TERM === 'dumb') return;
    const shares = [...this.sent.values()];
    // The upload counts as half of a file's progress, and the scan as the other half.
    const done = shares.reduce((sum, share) => sum + share / 2, this.ended) / this.total;
    const bar = '#'.repeat(Math.floor(done * WIDTH)).padEnd(WIDTH, '-');
    const sending = shares.find((share) => share < 1);
    const doing = sending === undefined ? 'scanning' : `sending ${Math.floor(sending * 100)}%`;
    const line = `[${bar}] ${this.ended}/${this.total} ${doing}`.slice(0, (this.stream.columns || 80) - 1);
    if (line !== this.shown) this.stream.write(`\r${line}\x1b[K`);
    this.shown = line;
  }
}
