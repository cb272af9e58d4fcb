import type { ComponentChildren } from 'preact';
import { leftReports, type Report } from '../actions';
import { Notice } from './states';

const TONES = { done: 'plain', refused: 'bad', unknown: 'warn' } as const;

export const ReportNotice = ({ report, children }: { report?: Report; children?: ComponentChildren }) =>
  report ? (
    <Notice tone={TONES[report.outcome]} title={report.title}>
      {report.text} {children}
    </Notice>
  ) : null;

/** It can appear beyond the screen's edge, and is lost if nobody sees it. */
export const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: 'center' });

export function LeftReports() {
  const reports = leftReports.use();
  if (reports.length === 0) return null;
  return (
    <div class="stack" key={reports.length} ref={reveal}>
      {reports.map((report, index) => (
        <ReportNotice key={index} report={report}>
          <button
            type="button"
            onClick={() => leftReports.set((all) => all.filter((each) => each !== report))}
          >
            Dismiss
          </button>
        </ReportNotice>
      ))}
    </div>
  );
}
