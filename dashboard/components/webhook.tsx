import { RefreshCw } from 'lucide-preact';
import type { ScanDetails, WebhookAttempt, WebhookEventState } from '../../core/contract/details';
import { useAction } from '../actions';
import { call } from '../api';
import { dateTime } from '../format';
import type { Tone } from '../labels';
import { plainCause } from '../plain-messages';
import { useMay } from '../session';
import { Card, DescriptionList, Table } from './page';
import { ReportNotice } from './reports';
import { Badge } from './states';

const EVENTS: Record<WebhookEventState['event'], string> = {
  'scan.complete': 'First result',
  'scan.verdict_updated': 'Changed result',
};

const STATES: Record<WebhookEventState['status'], { label: string; tone: Tone }> = {
  pending: { label: 'Pending', tone: 'plain' },
  delivered: { label: 'Delivered', tone: 'good' },
  failed: { label: 'Failed', tone: 'bad' },
};

function outlookOf({ status, next_attempt_at }: WebhookEventState): string | undefined {
  if (status === 'failed') return 'No further attempt is made unless you resend it.';
  if (next_attempt_at) return `Next attempt: ${dateTime(next_attempt_at)}.`;
  return status === 'pending' ? 'It waits for an earlier event.' : undefined;
}

function EventState(props: {
  scanId: string;
  event: WebhookEventState;
  attempts: WebhookAttempt[];
  onResent(): void;
}) {
  const { webhook_id, event, status } = props.event;
  const outlook = outlookOf(props.event);
  const resend = useAction(
    () => call('POST', `scans/${props.scanId}/resend?webhook_id=${webhook_id}`).finally(props.onResent),
    { name: 'Resend', ifUnsure: "The scan's page lists each attempt." },
  );
  const mayResend = useMay('manage');
  return (
    <li class="stack">
      <div class="row">
        <div class="titled" aria-live="polite" aria-atomic="true">
          <h3>{EVENTS[event]}</h3>
          <Badge {...STATES[status]} />
          <span class="muted mono">{webhook_id}</span>
        </div>
        {mayResend && (
          <button type="button" aria-disabled={resend.isBusy} onClick={resend.run}>
            <RefreshCw /> Resend<span class="sr-only"> {EVENTS[event].toLowerCase()}</span>
          </button>
        )}
      </div>
      {outlook && <p class="muted">{outlook}</p>}
      <ReportNotice report={resend.report} />
      {props.attempts.length > 0 && (
        <Table
          columns={['Attempted', 'Answer']}
          rows={props.attempts
            .toReversed()
            .map(({ at, status: code, error }) => [dateTime(at), error ? plainCause(error) : `HTTP ${code}`])}
        />
      )}
    </li>
  );
}

export function Webhook(props: { scanId: string; webhook: ScanDetails['webhook']; onResent(): void }) {
  const { url, events, history } = props.webhook;
  return (
    <Card title="Webhook">
      {url && <DescriptionList items={{ Address: <span class="mono">{url}</span> }} />}
      {events.length === 0 ? (
        <p class="muted">{url ? 'It is sent when the scan ends.' : 'This scan has no webhook.'}</p>
      ) : (
        <ul class="events" aria-label="Events">
          {events.toReversed().map((event) => (
            <EventState
              key={event.webhook_id}
              scanId={props.scanId}
              event={event}
              attempts={history.filter(({ webhook_id }) => webhook_id === event.webhook_id)}
              onResent={props.onResent}
            />
          ))}
        </ul>
      )}
    </Card>
  );
}
