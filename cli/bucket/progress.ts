import { MB } from '../../core/contract/limits';
import { type Backfill, estimatedDollars, isAtEnd, versionsDone } from '../../core/guard/backfill/record';
import { isoTime } from '../../core/time';

const number = (value: number): string => Math.round(value).toLocaleString('en-US');
const dollars = (value: number): string => (value < 0.01 ? 'under $0.01' : `about $${value.toFixed(2)}`);

export function describeBackfill(backfill: Backfill) {
  const { counts, unread, total, startedAt, endedAt } = backfill;
  return {
    status: backfill.status,
    prefixes: backfill.prefixes,
    all: backfill.all,
    started_at: startedAt === undefined ? null : isoTime(startedAt),
    ended_at: endedAt === undefined ? null : isoTime(endedAt),
    versions: versionsDone(backfill),
    versions_total: isAtEnd(backfill, total.cursor) ? total.versions : null,
    scanned: counts.scanned,
    already_scanned: counts.alreadyScanned,
    gone: counts.gone,
    unread: unread.versions,
    allow: counts.allow,
    review: counts.review,
    block: counts.block,
    untagged: counts.untagged,
    estimated_dollars: Number(estimatedDollars(backfill).toFixed(4)),
    retrieval_dollars: Number(total.retrievalDollars.toFixed(4)),
    problem: backfill.problem ?? null,
  };
}

export function progressLine(backfill: Backfill): string {
  if (backfill.startedAt === undefined) return 'Waiting for the service to begin.';
  const { total, counts, isYielding, problem } = backfill;
  const retrieval =
    total.retrievalDollars > 0 ? `, of which ${dollars(total.retrievalDollars)} for retrieval` : '';
  const soFar = isAtEnd(backfill, total.cursor) ? '' : ' so far';
  return [
    `${number(versionsDone(backfill))} of ${number(total.versions)} versions${soFar} (${number(total.bytes / MB)} MB), ${number(counts.block)} blocked.`,
    `Estimated cost${soFar}: ${dollars(estimatedDollars(backfill))}${retrieval}.`,
    ...(isYielding ? ['New uploads go first.'] : []),
    ...(problem ? [`The service tries again after ${problem}`] : []),
  ].join(' ');
}

export const unreadLine = ({ unread }: Backfill): string =>
  `${number(unread.versions)} not scanned, because reading their storage class adds ${dollars(unread.retrievalDollars)}.`;

export function countLines(backfill: Backfill): string[] {
  const { counts, status, unread } = backfill;
  const { scanned, alreadyScanned, gone, allow, review, block, untagged } = counts;
  return [
    `${status === 'done' ? 'Done' : 'Stopped'}: ${number(scanned)} scanned, ${number(alreadyScanned)} had a result, ${number(gone)} deleted or overwritten meanwhile.`,
    `${number(allow)} allow, ${number(review)} review, ${number(block)} block.`,
    ...(unread.versions > 0 ? [`${unreadLine(backfill)} To scan them, run "bucket scan" with --yes.`] : []),
    ...(untagged > 0
      ? [`${number(untagged)} could not be tagged: see objects-untagged in docs/runbook.md.`]
      : []),
  ];
}
