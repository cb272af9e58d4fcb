import type { ListedScan } from '../../core/contract/scan-list';
import { sourceAddress } from '../../core/contract/scan-summary';
import { dateTime, humanize, size } from '../format';
import { typeLabel } from '../labels';
import { titleOf } from '../scan-summary';
import { Badges } from './badges';
import { Name } from './name';
import { Table } from './page';

const originOf = ({ source }: ListedScan): string =>
  sourceAddress(source)?.replace(/^https:\/\//, '') ?? (source ? 'Upload' : 'URL');

const rowOf = (scan: ListedScan, onOpen: (link: string) => void) => [
  <div key="file" class="cell">
    <a href={`#/scans/${scan.scan_id}`} onClick={({ currentTarget }) => onOpen(currentTarget.hash)}>
      <Name text={titleOf(scan)} />
    </a>
    <span class="muted mono">{scan.scan_id}</span>
  </div>,
  <div key="result" class="cell">
    <Badges scan={scan} />
    {scan.reason && <span class="muted">{humanize(scan.reason)}</span>}
  </div>,
  <div key="from" class="cell">
    <Name text={originOf(scan)} />
    {scan.subject && (
      <span class="muted">
        <Name text={scan.subject} />
      </span>
    )}
  </div>,
  <div key="type" class="cell">
    {scan.type ? typeLabel(scan.type) : (scan.media_type ?? '–')}
    {scan.size_bytes !== null && <span class="muted">{size(scan.size_bytes)}</span>}
  </div>,
  dateTime(scan.created_at),
];

export const ScanTable = ({ scans, onOpen }: { scans: ListedScan[]; onOpen(link: string): void }) => (
  <div class="scan-table">
    <Table
      columns={['File', 'Result', 'From', 'Type', 'Submitted']}
      rows={scans.map((scan) => rowOf(scan, onOpen))}
    />
  </div>
);
