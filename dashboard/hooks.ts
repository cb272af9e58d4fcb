import type { RefObject } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { RequestError } from './api';

export interface Loaded<T> {
  data?: T;
  error?: RequestError;
  reload(): void;
}

/** How long to wait before loading again, given for how long the data has not changed. Undefined stops. */
export type Refresh<T> = (data: T, unchangedMs: number) => number | undefined;

/** Every request is billed, so the longer nothing changes, the less often a page asks: in the end, once a minute. */
export const backOff = (unchangedMs: number, leastMs: number, mostMs = 60_000): number =>
  Math.min(Math.max(unchangedMs / 4, leastMs), mostMs);

/** For what another tab, a colleague or the operator can change at any time. */
export const whileShown = (_data: unknown, unchangedMs: number): number => backOff(unchangedMs, 5000, 30_000);

/** Loads once, and again as `refresh` says. A hidden tab waits until it is shown. */
export function useLoaded<T>(load: () => Promise<T>, refresh?: Refresh<T>, known?: T): Loaded<T> {
  const [state, setState] = useState<Omit<Loaded<T>, 'reload'> & { at: number }>({
    data: known,
    at: Date.now(),
  });
  const [round, setRound] = useState(0);
  const changedAt = useRef(0);
  const isVisible = useIsTabVisible();
  const loadAgain = () => setRound((previous) => previous + 1);
  useEffect(() => {
    let isCurrent = true;
    const settle = (data: T | undefined, error?: RequestError) => {
      if (!isCurrent) return;
      if (JSON.stringify(data) !== JSON.stringify(state.data)) changedAt.current = Date.now();
      setState({ data, error, at: Date.now() });
    };
    load().then(settle, (error: RequestError) => settle(error.isRetryable ? state.data : undefined, error));
    return () => {
      isCurrent = false;
    };
  }, [round]);

  const { data, error, at } = state;
  const delayMs = isVisible && data !== undefined ? refresh?.(data, at - changedAt.current) : undefined;
  // A plain effect waits for a paint, which a hidden tab never makes, and the timer could fire first.
  useLayoutEffect(() => {
    if (delayMs === undefined) return;
    const timer = setTimeout(loadAgain, at + delayMs - Date.now());
    return () => clearTimeout(timer);
  }, [state, delayMs]);

  function reload(): void {
    changedAt.current = Date.now();
    loadAgain();
  }
  return { data, error, reload };
}

export function useWindowEvent(name: string, listener: (event: Event) => void): void {
  // A plain effect would run only after the next paint, and miss an event before it.
  useLayoutEffect(() => {
    addEventListener(name, listener);
    return () => removeEventListener(name, listener);
  });
}

export function useFragment(): string {
  const [fragment, setFragment] = useState(location.hash);
  useWindowEvent('hashchange', () => setFragment(location.hash));
  return fragment;
}

function useIsTabVisible(): boolean {
  const [visibility, setVisibility] = useState(document.visibilityState);
  useWindowEvent('visibilitychange', () => setVisibility(document.visibilityState));
  return visibility === 'visible';
}

export function useIsOnScreen(element: RefObject<Element | null>): boolean {
  const [isOnScreen, setOnScreen] = useState(true);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) =>
      setOnScreen(entries.at(-1)?.isIntersecting ?? true),
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return isOnScreen;
}
