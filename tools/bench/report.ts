import { median, percentile } from './statistics';

export const duration = (ms: number): string =>
  ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(2)} s`;

export const spread = (samples: number[]): string =>
  `${duration(median(samples))} (p95 ${duration(percentile(samples, 95))})`;

export const ratio = (slower: number[], faster: number[]): number => median(slower) / median(faster);

export const against = (measured: string, isMet: boolean, target: string): string =>
  `${measured}; target ${target}: ${isMet ? 'met' : 'MISSED'}`;

export const atLeast = (measured: number, target: number): string =>
  against(measured.toFixed(2), measured >= target, String(target));

export const atMost = (measured: number, target: number): string =>
  against(measured.toFixed(2), measured <= target, String(target));

/** As Markdown, which reads well enough in a terminal and can be pasted into the docs. */
export function printTable(title: string, [head = [], ...rows]: string[][]): void {
  console.log(`\n## ${title}\n`);
  for (const cells of [head, head.map(() => '---'), ...rows]) console.log(`| ${cells.join(' | ')} |`);
}
