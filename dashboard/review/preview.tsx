import { useState } from 'preact/hooks';
import type { Preview, PreviewPart } from '../../core/contract/review';
import { call } from '../api';
import { Card } from '../components/page';
import { Path } from '../components/parts';
import { Async } from '../components/states';
import { withoutReordering } from '../format';
import { useLoaded } from '../hooks';
import { findingLabel } from '../labels';

function Part({ part: { path, pictures, is_flagged, text }, file }: { part: PreviewPart; file: string }) {
  const [isBlurred, setBlurred] = useState(is_flagged);
  return (
    <div class="stack preview">
      <h3>
        <Path names={[file, ...path]} />
      </h3>
      {is_flagged && pictures.length > 0 && (
        <div class="row start">
          <button type="button" onClick={() => setBlurred(!isBlurred)}>
            {isBlurred ? 'Show the flagged picture' : 'Blur it again'}
          </button>
        </div>
      )}
      {pictures.length > 0 && (
        <div class={isBlurred ? 'pictures blurred' : 'pictures'}>
          {pictures.map((jpeg, index) => (
            <span key={index}>
              <img src={`data:image/jpeg;base64,${jpeg}`} alt={`Preview ${index + 1}`} />
            </span>
          ))}
        </div>
      )}
      {text.length > 0 && (
        <pre class="path">
          {text.map(({ text: piece, finding }, index) =>
            finding ? (
              <mark key={index} data-finding={findingLabel(finding)}>
                {withoutReordering(piece)}
              </mark>
            ) : (
              withoutReordering(piece)
            ),
          )}
        </pre>
      )}
    </div>
  );
}

function Parts({ preview: { status, parts }, file }: { preview: Preview; file: string }) {
  if (status === 'pending') return <p class="muted">A scanner is drawing it…</p>;
  if (parts.length === 0)
    return (
      <p class="muted">Nothing of this file can be shown. It may be locked, or of a kind that is not read.</p>
    );
  return (
    <>
      {parts.map((part, index) => (
        <Part key={index} part={part} file={file} />
      ))}
    </>
  );
}

export function PreviewCard({ scanId, file }: { scanId: string; file: string }) {
  const loaded = useLoaded(
    () => call<Preview>('GET', `v1/scan/${encodeURIComponent(scanId)}/preview`),
    ({ status }) => (status === 'pending' ? 500 : undefined),
  );
  return (
    <Card title="Preview">
      {loaded.error?.code === 'file_gone' ? (
        <p class="muted">This file is no longer kept, so it cannot be shown. You can still decide it.</p>
      ) : (
        <Async loaded={loaded}>{(preview) => <Parts preview={preview} file={file} />}</Async>
      )}
    </Card>
  );
}
