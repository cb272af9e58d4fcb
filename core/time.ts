export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** Between the sweeper's looks at one record: 30 seconds, doubling up to 15 minutes. */
export const checkDelayMs = (checks: number): number =>
  Math.min(30 * SECOND_MS * 2 ** checks, 15 * MINUTE_MS);

/** Milliseconds since the epoch, as every stored time is. */
export type Clock = () => number;

export function earliest(...times: (number | undefined)[]): number | undefined {
  const known = times.filter((time) => time !== undefined);
  return known.length > 0 ? Math.min(...known) : undefined;
}

export const isoTime = (timeMs: number): string => new Date(timeMs).toISOString();
export const isoDate = (timeMs: number): string => isoTime(timeMs).slice(0, 10);
