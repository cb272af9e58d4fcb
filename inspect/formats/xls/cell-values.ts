/** A whole number keeps every digit. A fraction gets the 15 that Excel shows, without the noise behind them. */
export function digitsOf(value: number): string {
  return Number.isInteger(value) && Math.abs(value) < 1e21
    ? String(value)
    : String(Number(value.toPrecision(15)));
}

const scratch = Buffer.alloc(8);

/** [MS-XLS] 2.5.217: 30 bits of an integer or of a double, perhaps times 100. */
export function rkValue(rk: number): number {
  scratch.writeInt32LE(rk & ~3, 4);
  const value = rk & 2 ? rk >> 2 : scratch.readDoubleLE();
  return rk & 1 ? value / 100 : value;
}

/** A page header without its codes. Those of fonts, sizes, colours and styles can stand inside a word. */
export function headerText(header: string): string {
  return header.replace(/&(?:"[^"]{0,255}"|\d{1,3}|K[\da-f+-]{6}|.)/gi, (code) =>
    code === '&&' ? '&' : /^&[LCRPNDTAFZG]$/i.test(code) ? '\n' : '',
  );
}
