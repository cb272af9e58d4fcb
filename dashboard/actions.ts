// The one way to run what a button does. It ends as done, refused or unknown, and its notice is never lost.

import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { RequestError } from './api';
import { sentence } from './format';
import { createStore } from './store';

export interface Report {
  outcome: 'done' | 'refused' | 'unknown';
  title: string;
  text: string;
}

export interface Wording {
  /** Names the action, for a notice that is read elsewhere. */
  name: string;
  /** What to do when nobody knows whether it worked. Without it, the action changes nothing. */
  ifUnsure?: string;
}

/** Those whose dialog or page has gone. They stay until they are dismissed. */
export const leftReports = createStore<Report[]>([]);

export function reportOf(error: Error, { name, ifUnsure }: Wording): Report {
  const text = sentence(error.message);
  return ifUnsure && error instanceof RequestError && error.mayHaveActed
    ? {
        outcome: 'unknown',
        title: `${name}: that may have worked, but was not confirmed`,
        text: `${text} ${ifUnsure}`,
      }
    : { outcome: 'refused', title: `${name}: that did not work`, text };
}

export interface Action<Input extends unknown[] = []> {
  isBusy: boolean;
  /** Of a run that was refused or unknown, while its place is on the screen. */
  report?: Report;
  run(...input: Input): void;
  /** Its dialog has closed. */
  leave(): void;
}

/**
 * A press while it runs is ignored, and the button keeps the focus. `act` may resolve to a function, for a last step
 * that takes its own button away.
 */
export function useAction<Input extends unknown[] = []>(
  act: (...input: Input) => Promise<unknown>,
  wording: Wording,
): Action<Input> {
  const [, setState] = useState({});
  const state = useRef<{ isBusy: boolean; isLeft: boolean; report?: Report }>({
    isBusy: false,
    isLeft: false,
  }).current;
  const update = (change: Partial<typeof state>) => setState({ ...Object.assign(state, change) });
  const keep = (report: Report) => leftReports.set((all) => [...all, report]);

  function leave(): void {
    if (state.report?.outcome === 'unknown') keep(state.report);
    update({ isLeft: true, report: undefined });
  }
  useLayoutEffect(() => leave, []);

  function settle(report: Report): void {
    // What was done shows on the page, unless the reader has gone before the answer came.
    if (state.isLeft && wording.ifUnsure) keep(report);
    update({ isBusy: false, report: state.isLeft || report.outcome === 'done' ? undefined : report });
  }

  function run(...input: Input): void {
    if (state.isBusy) return;
    update({ isBusy: true, isLeft: false, report: undefined });
    act(...input).then(
      (then) => {
        settle({ outcome: 'done', title: `${wording.name}: done`, text: '' });
        if (typeof then === 'function') then();
      },
      (error: Error) => settle(reportOf(error, wording)),
    );
  }
  return { isBusy: state.isBusy, report: state.report, run, leave };
}
