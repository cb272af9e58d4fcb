import { applyEdits, findNodeAtLocation, format, parseTree } from 'jsonc-parser';
import type { ScanDetails } from '../../core/contract/details';
import type { ScanResponse } from '../api';
import { count, date, dateTime, pluralize, size, withoutReordering } from '../format';
import { typeLabel } from '../labels';
import { listAddress } from '../scan-filters';
import { CopyField } from './copy-field';
import { Card, DescriptionList } from './page';

const indented = (json: string): string =>
  applyEdits(json, format(json, undefined, { tabSize: 2, insertSpaces: true }));

/** Cut out of the answer, because parsing rounds 64-bit integers. */
function metadataJson(json: string): string {
  const tree = parseTree(json);
  const node = tree && findNodeAtLocation(tree, ['details', 'metadata']);
  return node?.children?.length ? indented(json.slice(node.offset, node.offset + node.length)) : '';
}

const text = (value: string | null | undefined) =>
  value && <bdi class="path">{withoutReordering(value)}</bdi>;

function sourceItems({ source }: ScanDetails) {
  if (source?.kind === 'url') return { URL: <span class="mono">{source.url}</span> };
  if (source?.kind === 'bucket')
    return {
      Bucket: source.bucket,
      Key: text(source.key),
      Version: source.version_id && <span class="mono">{source.version_id}</span>,
    };
  return { Source: source ? 'Upload' : 'A URL, which was not recorded' };
}

function itemsOf({ scan, json }: ScanResponse, details: ScanDetails) {
  const { analyses, type, media_type, parts_total, size_bytes, cached, subject, created_at, history } =
    details;
  const result = 'virus' in scan ? scan : undefined;
  const { virus, nsfw, text: words } = analyses ?? {};
  const endedAt = result?.completed_at ?? history[0]?.at;
  const metadata = metadataJson(json);
  return {
    'File name': text(details.filename),
    ...sourceItems(details),
    Subject: subject && <a href={listAddress({ subject })}>{text(subject)}</a>,
    Submitted: dateTime(created_at),
    [history.length > 1 ? 'First result' : 'Ended']:
      endedAt && `${dateTime(endedAt)}${cached ? ', from the cache' : ''}`,
    Type: type ? `${typeLabel(type)} (${media_type})` : media_type,
    Parts: parts_total === 0 ? 'None' : parts_total && count(parts_total),
    Size: size_bytes === null ? 'Unknown' : size(size_bytes),
    Hash: result && (
      <a class="mono" href={listAddress({ search: result.file_hash })}>
        {result.file_hash}
      </a>
    ),
    Definitions:
      virus?.definitions_date && `${virus.definitions_version}, of ${date(virus.definitions_date)}`,
    'Image analysis':
      nsfw?.status === 'done' &&
      `${nsfw.engine}: ${nsfw.frames_analysed} of ${pluralize(nsfw.frames_total, 'frame')}`,
    'Text analysis':
      words?.status === 'done' &&
      `${words.engine}: ${pluralize(words.characters_read, 'character')} read, ${count(words.characters_sent)} sent to Comprehend`,
    Metadata: metadata && <pre class="path">{withoutReordering(metadata)}</pre>,
  };
}

export const ScanFacts = ({ response, details }: { response: ScanResponse; details: ScanDetails }) => (
  <Card title="Details">
    <DescriptionList items={itemsOf(response, details)} />
    <details>
      <summary>The API's answer</summary>
      <CopyField name="JSON" text={indented(response.json)} />
    </details>
  </Card>
);
